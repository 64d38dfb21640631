- id: vaulttools-lint
  name: Lint the staged notes
  description: Finds broken links and other damage in the notes that are being committed.
  entry: memory lint
  args: ["--"]
  language: python
  files: (?i)\.(md|canvas)$
  exclude: (^|/)\.
  require_serial: true
- id: vaulttools-lint-vault
  name: Lint the whole vault
  description: Also finds the links that a deleted or renamed file has broken in other notes.
  entry: memory lint
  language: python
  always_run: true
  pass_filenames: false
