version: 1
title: Another user starts with an empty store
verifies: [init.other-user, init.preload]
cases:
  - { name: same-kind, user: uwb2 } # whose name even begins like the first one's
  - { name: other-kind, user: bwb }
steps:
  - login: uwb
  - save: { resource: waehlerverzeichnis, level: request }
  - network: offline
  - save: { resource: eroeffnungsuhrzeit, level: request }
  - close-tab
  - network: online
  - login: $user
  - network: offline
  - read: { resource: eroeffnungsuhrzeit, user: uwb, level: request }
  - read: { resource: waehlerverzeichnis, user: uwb, level: request }
  - expect: { answer: failure }
  - save: { resource: ereignisse, level: request }
  - network: online
  - wait: 1m
  - snapshot: second-user
