version: 1
title: After a reload past the worker, an older unsent value does not win
verifies: [safe.no-lost-write]
steps:
  - login: uwb
  - fault: { resource: ereignisse, method: POST, effect: { status: 500 } }
  - save: { resource: ereignisse, level: request }
  - force-reload
  - clear-faults
  - save: { resource: ereignisse, level: request }
  - reload
