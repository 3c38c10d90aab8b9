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
# This one compiles and executes the operators. Name their folders, and any flags, in args.
- id: tilecalc-sweep
  name: tilecalc sweep
  description: Run each operator's host and kernel on the shapes where tilings break.
  entry: tilecalc sweep
  args: [.]
  language: python
  pass_filenames: false
  files: '(?i)(\.(cpp|cc|cxx|asc|cce|h|hh|hpp|hxx|inc)|(^|/)(tilecalc\.toml|CMakeLists\.txt))$'
