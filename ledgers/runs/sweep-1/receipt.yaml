# Made up. It stopped to ask for a permission, and its GPU invoice has not come.
schema_version: 1
run_id: sweep-1
previous_attempt_ids: []
started_at: 2026-10-27T09:00:00Z
ended_at: 2026-10-27T10:00:00Z
labels: {team: platform}
inputs:
  harness_commit: c57b9e1
  task_sha256: 0007d7236c4ce64c5e8edcd0163bf85557b5587b79d7a0dab1a46a122d626f8e
  dataset_sha256: 7eb9bcdda1c7b31695a4b014175cebc75d40ac74a0a7b268fbebce56719ca9e2
  acceptance_sha256: 110b337d938a71a6be7c709f5abd121f9fb993856a33d03d5437e2f61e22262b
interventions:
  log_complete: true
  events:
    - kind: permission_grant
      time: 2026-10-27T09:55:00Z
      scope: rent a second GPU
      pending: true
