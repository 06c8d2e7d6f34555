version: 1
title: The old notebook comes back with older values after a Koffertausch
verifies: [hazard.stale-device]
steps:
  - login: uwb
  - network: offline
  - save: { resource: ereignisse, level: request }
  - notebook: 2
  - network: { to: online, wait: false }
  - login: uwb
  - save: { resource: ereignisse, level: request }
  - notebook: 1
  - login: uwb
