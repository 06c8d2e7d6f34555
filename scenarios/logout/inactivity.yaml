version: 1
title: The store outlasts a logout for inactivity
verifies: [logout.keeps, safe.no-lost-write]
steps:
  - login: uwb
  - fault: { resource: ereignisse, method: POST, effect: { gateway: 503 } }
  - save: { resource: ereignisse, level: request }
  - inactive: 3h 5m # WLK_TIME_OUT is three hours
  - login: uwb
