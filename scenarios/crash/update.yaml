version: 1
title: A new release sends what the last one left
verifies: [safe.crash, safe.no-lost-write]
start: { release: previous }
steps:
  - login: uwb
  - fault: { service: wahlvorbereitung, method: POST, effect: { gateway: 503 } }
  - include: ../_three-saves.yaml
  - deploy
  - close-tab # a waiting worker takes over now
  - login: uwb
  - read: { resource: eroeffnungsuhrzeit, level: request }
