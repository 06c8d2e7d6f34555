version: 1
title: A login or portal page does not make a write clean, and is not stored
verifies: [safe.clean-means-stored, safe.no-lost-write]
cases:
  - { name: session-expired, effect: expire-session }
  - { name: portal, effect: captive-portal }
steps:
  - login: uwb
  - fault: { resource: eroeffnungsuhrzeit, method: POST, effect: $effect }
  - save: { resource: eroeffnungsuhrzeit, level: request }
  - read: { resource: eroeffnungsuhrzeit, level: request }
