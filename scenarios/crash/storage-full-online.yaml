version: 1
title: With no room, a save that the backend takes is not undone by an older one
verifies: [safe.no-lost-write]
steps:
  - login: uwb
  - fault: { resource: ereignisse, method: POST, effect: { status: 500 } }
  - save: { resource: ereignisse, level: request }
  - storage: full
  - clear-faults
  - save: { resource: ereignisse, level: request }
