version: 1
title: A reload while a save hangs loses nothing that was confirmed
verifies: [safe.no-lost-write]
steps:
  - login: uwb
  - fault: { resource: ereignisse, method: POST, effect: { status: 500 } }
  - save: { resource: ereignisse, level: request }
  - clear-faults
  - fault: { resource: ereignisse, method: POST, effect: hang }
  - save: { resource: ereignisse, level: request, wait: false }
  - reload
  - wait: 2m
