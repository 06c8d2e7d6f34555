version: 1
title: The store outlasts a Koffertausch
verifies: [logout.keeps, safe.no-lost-write]
steps:
  - include: ../_three-unsent.yaml
  - notebook: 2
  - network: { to: online, wait: false }
  - login: uwb
  - save: { resource: waehlerverzeichnis, level: request }
  - notebook: 1
  - login: uwb
