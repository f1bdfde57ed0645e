"""Texts that show how any model behaves: what all its vectors share, and how close unrelated ones come by chance.

A change here changes the vectors, so raise `files.ENCODING` with it.
"""

EMPTY = (
    "", "Untitled", "Page", "Index", "Start", "Main", "Item 1", "misc", "other", "Seite", "页面",
    "zq", "vorp", "blen", "kruva",
)  # fmt: skip


ANSWERED = (
    ("how long should I boil an egg", "Eggs: For a soft yolk, simmer for six minutes, then cool under the tap."),
    ("my bike chain keeps slipping", "Bicycle repair: A worn chain skips over the cogs. Measure it, and replace it."),
    ("cancel my subscription", "Your account: You can end your plan at any time under Billing. No fee is due."),
    ("why is the sky blue", "Light: Air scatters short wavelengths most, which gives the daytime sky its colour."),
    (
        "when do tulips go in the ground",
        "Spring bulbs: Plant them in late autumn, three times as deep as they are tall.",
    ),
    ("baggage allowance", "Before you fly: Each passenger may check in one suitcase of up to 23 kilograms."),
    ("who painted the ceiling of the chapel", "The frescoes: The vault was decorated by a pupil of Raphael in 1521."),
    ("dog ate chocolate", "Poisons: Cocoa is toxic to pets. Call a vet at once, and keep the wrapper."),
    ("can my landlord keep the deposit", "Renting: Money held as security must be returned unless there is damage."),
    ("printer prints blank pages", "Troubleshooting: If sheets come out empty, check the ink and clean the nozzles."),
    ("what is offside", "Laws of football: An attacker may not be nearer to the goal than the last defender."),
    ("tune a guitar by ear", "First lessons: Match each open string to the fifth fret of the string below it."),
    ("time off after having a baby", "Staff handbook: New parents are entitled to sixteen weeks of paid leave."),
    ("how do volcanoes form", "Geology: Where plates meet, molten rock rises through the crust and builds a cone."),
    ("wine stain on a shirt", "Laundry: Blot spills at once, and soak the fabric in cold water before washing."),
    ("compound interest", "Saving: What your balance earns is added to it each year, and then earns more itself."),
)
