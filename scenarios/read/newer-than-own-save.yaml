version: 1
title: Once a save has been sent, ONLINE_FIRST follows the backend again
verifies: [online-first.fresh]
steps:
  - login: uwb
  - save: { resource: wahlvorstand, level: request }
  - change-backend: wahlvorstand
  - read: { resource: wahlvorstand, level: request }
