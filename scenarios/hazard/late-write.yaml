version: 1
title: A write that timed out arrives after a newer one
verifies: [hazard.late-write]
steps:
  - login: uwb
  - fault: { resource: ereignisse, method: POST, times: 1, effect: hold }
  - save: { resource: ereignisse, level: request } # until the client gives up
  - save: { resource: ereignisse, level: request }
  - release: all
