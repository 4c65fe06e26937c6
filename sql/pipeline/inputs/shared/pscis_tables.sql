SELECT 1 AS preference, {pscis_columns} FROM {pscis_remediation_svw} p
UNION ALL SELECT 2, {pscis_columns} FROM {pscis_design_proposal_svw} p
UNION ALL SELECT 3, {pscis_columns} FROM {pscis_habitat_confirmation_svw} p
UNION ALL SELECT 4, {pscis_columns} FROM {pscis_assessment_svw} p
