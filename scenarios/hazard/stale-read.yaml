version: 1
title: The old notebook shows what the other one has since changed
verifies: [hazard.stale-read]
steps:
  - login: uwb
  - save: { resource: ereignisse, level: request }
  - notebook: 2
  - login: uwb
  - save: { resource: ereignisse, level: request }
  - notebook: 1
  - login: uwb
  - read: { resource: ereignisse, level: request }
