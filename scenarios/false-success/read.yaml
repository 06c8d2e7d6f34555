version: 1
title: A login or portal page is not taken for data
verifies: [safe.clean-means-stored]
cases:
  - { name: session-expired, effect: expire-session }
  - { name: portal, effect: captive-portal }
steps:
  - login: uwb
  - read: { resource: ungueltigews, level: request }
  - fault: { method: GET, effect: $effect }
  - read: { resource: awerte, level: request }
  - read: { resource: ungueltigews, level: request } # text, like the page
  - read: { resource: nachlieferungsbezirke, level: request }
  - read: { resource: ausdruck, level: request } # HTML, like the page
