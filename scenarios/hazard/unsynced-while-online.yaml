version: 1
title: A write fails once while the line stays up
verifies: [hazard.unsynced-while-online]
steps:
  - login: uwb
  - fault: { resource: ereignisse, method: POST, effect: { gateway: 503 } }
  - save: { resource: ereignisse, level: request }
  - clear-faults
  - wait: 10m
