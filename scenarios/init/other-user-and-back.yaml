version: 1
title: The store changes hands with every change of user, and only then
verifies: [init.other-user, init.same-user, safe.no-lost-write]
steps:
  - login: uwb
  - save: { resource: eroeffnungsuhrzeit, level: request }
  - logout
  - login: uwb2
  - fault: { resource: ereignisse, method: POST, effect: { status: 500 } }
  - save: { resource: ereignisse, level: request }
  - login: uwb2
  - network: offline
  - clear-faults
  - network: online
  - wait: 1m
  - login: uwb
