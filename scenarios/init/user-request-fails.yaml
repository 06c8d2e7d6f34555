version: 1
title: A failed user request is not another user
verifies: [init.same-user, safe.no-lost-write]
cases:
  - { name: "503", effect: { gateway: 503 } }
  - { name: reset, effect: reset }
steps:
  - login: uwb
  - fault: { resource: eroeffnungsuhrzeit, method: POST, effect: { status: 500 } }
  - save: { resource: eroeffnungsuhrzeit, level: request }
  - fault: { resource: user, effect: $effect }
  - reload
  - clear-faults
  - login: uwb
