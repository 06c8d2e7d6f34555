version: 1
title: A write in the first second of an outage is kept
verifies: [write.masked, write.dirty, safe.no-lost-write]
steps:
  - login: uwb
  - network: { to: offline, browser: online, wait: false }
  - save: { resource: eroeffnungsuhrzeit, level: request }
  - network: online
