# The hook checks whole folders, not the files that changed: an edited header or platform file can fail a config
# that did not change. Name your own folders, and any flags, in args.
- id: tilecalc-check
  name: tilecalc check
  description: Prove the tilings in configs and CSV files of cases, and keep their headers current.
  entry: tilecalc check
  args: [configs]
  language: python
  pass_filenames: false
  files: '(?i)\.(toml|json|csv|tsv|ini|h|hh|hpp|hxx|inc)$'
