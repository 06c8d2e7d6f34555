version: 1
title: The page is reloaded without a connection
verifies: [hazard.offline-reload]
steps:
  - include: ../_three-unsent.yaml
  - reload
