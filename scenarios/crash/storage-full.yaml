version: 1
title: With no room and no line, a save is not confirmed
verifies: [safe.storage-full]
start: { time: "10:00", stage: opened }
steps:
  - login: uwb
  - network: offline
  - storage: full
  - save: { resource: ereignisse, level: request }
  - save: eroeffnungsuhrzeit
  - stop-worker # memory is no place for it
  - close-tab
