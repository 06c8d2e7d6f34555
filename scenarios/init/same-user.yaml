version: 1
title: The same user finds the store as it was
verifies: [init.same-user, write.read-back, safe.no-lost-write]
steps:
  - login: uwb
  - save: { resource: waehlerverzeichnis, level: request }
  - fault: { service: wahlvorbereitung, method: POST, effect: { status: 500 } }
  - save: { resource: eroeffnungsuhrzeit, level: request }
  - reload
  - login: uwb
  - read: { resource: eroeffnungsuhrzeit, level: request }
  - snapshot: kept
