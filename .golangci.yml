version: "2"
linters:
  enable: [errorlint, misspell, revive, unconvert]
  settings:
    revive:
      rules:
        - name: exported
        - name: package-comments
        - name: unused-parameter
    staticcheck:
      # "Python" is a proper noun, so an error may start with it.
      checks: [all, -ST1003, -ST1005]
  exclusions:
    generated: disable
