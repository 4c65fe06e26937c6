# What a watershed's report assumes when it is given no BUDGET or GOAL. The report says when it has.

# The budget, where costs are in this currency. At the shipped rates it buys a few bridges on minor roads.
budget: 2000000
currency: CAD
# Where costs are in any other unit, the budget is this share of what every repair would cost.
share_of_all_costs: 0.1

# The Canadian Wildlife Federation's bands of status. The goal is the top of the band that the area is in.
status_bands_pct: [50, 75, 90, 100]
