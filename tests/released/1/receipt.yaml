# Made up. It delivered after a hint, and its log lost some calls.
schema_version: 1
run_id: hinted-1
previous_attempt_ids: []
started_at: 2026-10-19T15:00:00Z
ended_at: 2026-10-19T15:45:00Z
labels: {team: research}
inputs:
  harness_commit: c57b9e1
  task_sha256: 0007d7236c4ce64c5e8edcd0163bf85557b5587b79d7a0dab1a46a122d626f8e
  dataset_sha256: 7eb9bcdda1c7b31695a4b014175cebc75d40ac74a0a7b268fbebce56719ca9e2
  acceptance_sha256: 110b337d938a71a6be7c709f5abd121f9fb993856a33d03d5437e2f61e22262b
artifacts_sha256:
  train.py: 1d6229f7b0e7473675e135cc0ef9a68f12ae5dedf6d0e8b50d5ff7e2849e4a91
  model.safetensors: 9b135f1e050ce7339d349a77934661c1609820c3b538855351de6355fa86b6e1
  results.json: 494a7d72b51a8f493602e58a3c92aae1e8b0234eb57cb06edbee244b0f4a87c9
evaluation:
  checkpoint_sha256: 9b135f1e050ce7339d349a77934661c1609820c3b538855351de6355fa86b6e1
  split: test
  expected_images: 100
  observed_images: 100
  correct: 91
  test_feedback_used_for_selection: false
interventions:
  log_complete: true
  events:
    - kind: task_hint
      time: 2026-10-19T15:08:00Z
      scope: told the agent to normalise the images
      minutes: 12
