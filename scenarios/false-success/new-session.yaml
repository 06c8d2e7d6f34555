version: 1
title: What was saved in an expired session is sent in the next
verifies: [safe.no-lost-write]
steps:
  - include: ../_three-unsent.yaml
  - expire-session
  - network: online
  - save: { resource: waehlerverzeichnis, level: request }
  - wait: 1m
  - login: uwb # with a new XSRF token
