version: 1
title: Saving an unsent value a second time does not make it count as sent
verifies: [safe.no-lost-write]
steps:
  - login: uwb
  - network: offline
  - save: { resource: eroeffnungsuhrzeit, value: { eroeffnungsuhrzeit: "2026-03-08T08:01:00" } }
  - save: { resource: eroeffnungsuhrzeit, value: { eroeffnungsuhrzeit: "2026-03-08T08:01:00" } }
  - network: online
