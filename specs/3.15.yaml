# yaml-language-server: $schema=schema.json
extends: "3.14"
python: "3.15"

strategies:
  push: exported
  opcode_tables: exported
