version: 1
title: An entry has all its fields, and a second save replaces it
verifies: [store.key, store.fields, write.online]
steps:
  - login: uwb
  - save: { resource: eroeffnungsuhrzeit, level: request }
  - wait: 1m
  - save: { resource: eroeffnungsuhrzeit, level: request }
  - snapshot: saved-twice
