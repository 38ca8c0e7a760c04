questions:
  - variable: exemptUsers
    label: Exempt users
    tooltip: Their requests are not checked. * stands for any text.
    group: Settings
    type: array[
    default: []
  - variable: severity
    label: Severities
    tooltip: A rule id, and deny, warn, info or off.
    group: Settings
    type: map[
    default: {}
