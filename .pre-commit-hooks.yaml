- id: codeanalyze
  name: codeanalyze
  description: Check the changed lines with the parser alone, or whole files under --all-files.
  entry: codeanalyze --diff HEAD
  args: [--no-model]
  language: rust
  types: [text]
  require_serial: true
