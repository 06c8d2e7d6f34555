version: 1
title: An unsent Wahlvorstand survives an ONLINE_FIRST read and a reload
verifies: [safe.dirty-survives-read, safe.no-lost-write]
steps:
  - login: uwb
  - network: offline
  - save: { resource: wahlvorstand, level: request }
  - fault: { resource: wahlvorstand, method: POST, effect: { gateway: 503 } } # keeps it unsent
  - network: online
  - read: { resource: wahlvorstand, level: request }
  - reload
  - read: { resource: wahlvorstand, level: request }
