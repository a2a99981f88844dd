"""What charts are about. The subjects are everyday ones; every number drawn is invented."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Topic:
    title: str
    #: The value axis's label, and a tick step that suits its unit.
    unit: str
    step: float
    labels: tuple[str, ...]
    #: Names of the series, where a chart has several.
    series: tuple[str, ...]
    #: Whether the labels have an order of their own, as months do.
    ordered: bool


def _topics(table: str) -> tuple[Topic, ...]:
    topics = []
    for row in table.strip().splitlines():
        title, unit, step, labels, series = (cell.strip() for cell in row.split("|"))
        names = _SEQUENCES.get(labels, labels).split(",")
        parts = tuple(series.split(",")) if series else ()
        topics.append(Topic(title, unit, float(step), tuple(names), parts, labels in _SEQUENCES))
    return tuple(topics)


_SEQUENCES = {
    "months": "Jan,Feb,Mar,Apr,May,Jun,Jul,Aug,Sep,Oct,Nov,Dec",
    "days": "Mon,Tue,Wed,Thu,Fri,Sat,Sun",
    "years": "2016,2017,2018,2019,2020,2021,2022,2023,2024",
    "quarters": "Q1,Q2,Q3,Q4",
    "seasons": "Spring,Summer,Autumn,Winter",
    "ages": "0–9,10–19,20–29,30–39,40–49,50–59,60–69,70+",
    "weeks": "Wk 1,Wk 2,Wk 3,Wk 4,Wk 5,Wk 6,Wk 7,Wk 8",
    "classes": "Year 7,Year 8,Year 9,Year 10,Year 11",
}

AMOUNTS = _topics("""
Monthly rainfall | Rainfall (mm) | 20 | months | Coast,Valley,Hills,Plain
Library loans | Books borrowed | 50 | days | Fiction,History,Science,Travel
Revenue by quarter | Revenue ($ million) | 10 | quarters | Online,Retail,Export,Trade
Electricity generated | Output (GWh) | 100 | years | Wind,Solar,Hydro,Gas
Museum visitors | Visitors (thousands) | 10 | seasons | Adults,Children,Students,Seniors
Favourite fruit | Pupils | 4 | Apple,Banana,Mango,Pear,Grape,Plum,Cherry | Class A,Class B,Class C
Journeys to work | Commuters | 100 | Bus,Train,Car,Bicycle,Walk,Tram | City,Suburbs,Villages
Medals won | Medals | 4 | Rowing,Judo,Cycling,Diving,Tennis,Boxing | Juniors,Seniors,Masters
Crop harvest | Harvest (tonnes) | 200 | Wheat,Barley,Maize,Oats,Rice,Rye | Farm A,Farm B,Farm C
Support tickets closed | Tickets | 20 | weeks | Email,Phone,Chat,Forum
Birds seen in the park | Sightings | 10 | Robin,Wren,Finch,Crow,Swift,Heron | Dawn,Noon,Dusk
Staff by department | Employees | 20 | Sales,Design,Legal,IT,Finance,Support | Office,Remote,Hybrid
Hot drinks sold | Cups | 40 | days | Coffee,Tea,Cocoa,Chai
New homes built | Homes | 200 | years | Flats,Houses,Cottages
Waste recycled | Mass (kg) | 50 | Paper,Glass,Metal,Plastic,Food,Textile | 2022,2023,2024
Club membership | Members | 10 | classes | Chess,Drama,Choir,Robotics
Orders by region | Orders | 100 | North,South,East,West,Central,Islands | Web,App,Phone,Store
Clinic appointments | Patients | 20 | ages | Check-up,Vaccine,Injury
Bicycles hired | Hires (hundreds) | 4 | months | Members,Tourists,Students
Pets adopted | Animals | 10 | Dogs,Cats,Rabbits,Birds,Fish,Mice | Spring,Summer,Autumn
Cinema tickets sold | Tickets | 200 | Comedy,Drama,Action,Horror,Family | Matinee,Evening,Late
Trees planted | Saplings | 50 | Oak,Birch,Pine,Maple,Willow,Ash | Parks,Streets,Schools
Cargo through the port | Containers (thousands) | 20 | years | Imports,Exports,Transit
Training distance | Distance (km) | 10 | weeks | Run,Cycle,Swim,Row
Water used at home | Litres a day | 20 | Shower,Toilet,Laundry,Kitchen,Garden | Mains,Rain,Reused
Language course places | Students | 20 | French,Arabic,Hindi,Polish,Thai,Greek | Day,Evening,Online
Bakery sales | Items sold | 40 | Bagel,Scone,Muffin,Loaf,Tart,Bun | Friday,Saturday,Sunday
Flights delayed | Flights | 10 | months | Weather,Crew,Repairs
Instruments played | Players | 4 | Piano,Guitar,Violin,Flute,Drums,Cello | Beginner,Middle,Expert
Hotel nights booked | Nights | 100 | seasons | Single,Double,Family,Suite
""")
CHANGES = _topics("""
Monthly profit and loss | Profit ($ thousand) | 10 | months |
Temperature anomaly | Anomaly (°C) | 1 | years |
Change in sales by region | Change (%) | 4 | North,South,East,West,Central,Coast,Islands |
Net migration | People (thousands) | 20 | years |
Reservoir level change | Change (cm) | 10 | weeks |
Returns by sector | Return (%) | 4 | Energy,Banks,Retail,Health,Mining,Media,Food |
""")
#: The one label of each is what the horizontal axis measures; the series cell is start and width.
DISTRIBUTIONS = _topics("""
Heights of pupils | Frequency | 4 | Height (cm) | 135,5
Exam marks | Students | 10 | Mark | 0,10
Waiting times | Customers | 10 | Wait (minutes) | 0,2
Masses of apples | Count | 20 | Mass (g) | 80,10
Reaction times | Trials | 10 | Time (ms) | 150,25
Ages of runners | Runners | 20 | Age (years) | 15,5
Daily wind speed | Days | 10 | Speed (km/h) | 0,5
""")
SURVEYS = _topics("""
How do you rate us? | Responses (%) | 20 | Price,Speed,Quality,Range,Staff | Poor,Fair,Good,Great
How often do you use it? | Share (%) | 20 | Radio,TV,Podcasts,Papers,Web | Never,Monthly,Daily
Land cover by district | Area (%) | 20 | North,South,East,West,Central | Forest,Farm,Town,Water
Views on the town plan | Residents (%) | 20 | Parks,Trams,Housing,Tolls,Lanes | For,Unsure,Against
Match results | Matches (%) | 20 | Lions,Rovers,United,Comets,Wolves | Won,Drawn,Lost
""")
POPULATIONS = _topics("""
Population by age | People (thousands) | 20 | ages | Men,Women
Town and country by age | Residents (hundreds) | 10 | ages | Urban,Rural
Arrivals and departures | Passengers (thousands) | 10 | days | Arriving,Leaving
Swimmers by age | Swimmers | 40 | ages | Indoor,Outdoor
""")

#: A whole and its parts: the title, a word for a donut's centre, and the slices.
WHOLES = tuple(
    (title, centre, tuple(parts.split(",")))
    for title, centre, parts in (
        row.split(" | ")
        for row in """\
Household budget | Spending | Rent,Food,Travel,Bills,Savings,Leisure,Clothes
Electricity by source | Power | Wind,Solar,Gas,Coal,Hydro,Nuclear,Biomass
How pupils get to school | Pupils | Walk,Bus,Car,Bicycle,Train,Scooter,Tram
Website traffic | Visits | Search,Direct,Social,Email,Adverts,Links,Apps
Land use | Land | Crops,Forest,Pasture,Towns,Lakes,Moor,Marsh
Favourite sport | Votes | Football,Tennis,Rugby,Hockey,Cricket,Golf,Netball
What is in our bins | Waste | Food,Paper,Plastic,Glass,Metal,Garden,Textiles
Council spending | Budget | Schools,Roads,Care,Housing,Parks,Police,Arts
Ice cream sales | Scoops | Vanilla,Mint,Mango,Lemon,Toffee,Cherry,Coffee
Disk space used | Storage | Photos,Video,Apps,Music,System,Mail,Backups
Investment portfolio | Assets | Shares,Bonds,Cash,Property,Metals,Funds,Loans
Books on the shelves | Books | Crime,Fantasy,History,Poetry,Science,Travel,Art
A working week | Hours | Coding,Meetings,Email,Reviews,Planning,Support,Study
Causes of delay | Delays | Signals,Weather,Crew,Track,Crowds,Power,Doors
Trees in the wood | Trees | Oak,Beech,Birch,Pine,Hazel,Holly,Elm
Pizza orders | Orders | Cheese,Ham,Veggie,Tuna,Chicken,Olive,Spicy
Emissions by sector | CO2 | Energy,Transport,Farming,Industry,Homes,Waste,Shipping
Music streamed | Plays | Pop,Rock,Jazz,Folk,Soul,Dance,Blues
Students by faculty | Students | Arts,Law,Science,Medicine,Business,Music,Design
Exports by product | Exports | Cars,Grain,Steel,Timber,Fish,Cloth,Tools
Animals on the farm | Animals | Sheep,Cows,Hens,Pigs,Goats,Ducks,Horses
Holiday destinations | Trips | Beach,City,Lakes,Alps,Cruise,Safari,Camping
Charity income | Income | Gifts,Grants,Shops,Events,Legacies,Fees,Interest
Bugs by component | Bugs | Login,Search,Editor,Sync,Export,Billing,Help
Water use in the region | Water | Farms,Homes,Industry,Cooling,Leaks,Parks,Mines
Breakfast choices | Guests | Toast,Cereal,Eggs,Fruit,Yoghurt,Porridge,Waffles
Cost of a wedding | Cost | Venue,Meal,Music,Flowers,Photos,Outfits,Rings
Market share by brand | Market | Alto,Brio,Cedar,Delta,Ember,Fjord,Gala
Vegetable plot | Plot | Beans,Carrots,Leeks,Kale,Onions,Peas,Squash
Fish caught | Catch | Cod,Hake,Sole,Bass,Herring,Plaice,Trout""".splitlines()
    )
)
