# Made up. The retry used another provider.
schema_version: 1
run_id: rewrite-2
previous_attempt_ids: [rewrite-1]
started_at: 2026-10-14T13:00:00Z
ended_at: 2026-10-14T13:40:00Z
labels: {team: platform}
inputs:
  harness_commit: b8d41e0
  task_sha256: 0007d7236c4ce64c5e8edcd0163bf85557b5587b79d7a0dab1a46a122d626f8e
  dataset_sha256: 7eb9bcdda1c7b31695a4b014175cebc75d40ac74a0a7b268fbebce56719ca9e2
  acceptance_sha256: 110b337d938a71a6be7c709f5abd121f9fb993856a33d03d5437e2f61e22262b
artifacts_sha256:
  train.py: 52cca5505a4bd70afb80eb62b6b8322e328bc10274f0bf5dbe394ad4ab05506a
  model.safetensors: b72492a37740fae949563ffe48025b832123673edc9ea333d865d4531a0746f2
  results.json: ed4c8946afb035e39c00686360b6defb41d5f8b20adf2545741f98776543162d
evaluation:
  checkpoint_sha256: b72492a37740fae949563ffe48025b832123673edc9ea333d865d4531a0746f2
  split: test
  expected_images: 100
  observed_images: 100
  correct: 90
  test_feedback_used_for_selection: false
interventions: {log_complete: true, events: []}
