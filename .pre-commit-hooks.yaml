- id: deltadictum-check
  name: deltadictum check
  description: Report the findings of the memories' checks that this commit would introduce.
  entry: deltadictum check --staged
  language: python
  # The whole commit is judged at once: a rename or an also_change check spans several files.
  pass_filenames: false
  always_run: true
  stages: [pre-commit]
  minimum_pre_commit_version: 3.2.0
