version: 1
title: A failed write is hidden from the page and stays dirty, whatever the failure
verifies: [write.masked, write.dirty, write.read-back, safe.no-lost-write]
cases:
  - { name: "202", effect: { status: 202 } }
  - { name: "400", effect: { status: 400 } }
  - { name: "401", effect: { status: 401 } }
  - { name: "403", effect: { status: 403 } }
  - { name: "404", effect: { status: 404 } }
  - { name: "409", effect: { wls-error: "451" } }
  - { name: "500", effect: { status: 500 } }
  - { name: "503", effect: { gateway: 503 } }
  - { name: reset, effect: reset }
steps:
  - login: uwb
  - fault: { resource: eroeffnungsuhrzeit, method: POST, effect: $effect }
  - save: { resource: eroeffnungsuhrzeit, level: request }
  - read: { resource: eroeffnungsuhrzeit, level: request }
