version: 1
title: A correction whose answer was lost is taken back, so the first value must be sent again
verifies: [safe.no-lost-write]
steps:
  - login: uwb
  - save: { resource: eroeffnungsuhrzeit, value: { eroeffnungsuhrzeit: "2026-03-08T08:01:00" } }
  - fault: { resource: eroeffnungsuhrzeit, method: POST, times: 1, effect: lose-reply }
  - save: { resource: eroeffnungsuhrzeit, value: { eroeffnungsuhrzeit: "2026-03-08T08:02:00" } }
  - network: offline
  - save: { resource: eroeffnungsuhrzeit, value: { eroeffnungsuhrzeit: "2026-03-08T08:01:00" } }
  - network: online
