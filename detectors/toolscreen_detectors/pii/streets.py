"""The words that addresses are made of. Strings are alternatives for a pattern, sets are looked up."""

from toolscreen_detectors.pii.rule import vocabulary

SURE_TYPES = vocabulary(
    """street st avenue ave av road rd boulevard blvd lane ln drive dr court ct place pl terrace parkway pkwy
    highway hwy crescent cres circle cir square sq way plaza alley mews trail turnpike expressway freeway
    causeway esplanade broadway gardens grove parade quay wharf marg nagar"""
)
EVERYDAY_TYPES = vocabulary(
    """key keys port ports view views path run loop field fields fork forks branch center centers centre pass lock
    locks route union unions extension extensions point points light lights rest row mount stream gateway bypass
    club station close forge course camp ramp curve flat flats wall walk spring mission park trace track bridge
    tunnel green hill island islands"""
)
"""Street types that are also common in headings and manuals: they need a flat number or a postcode after them."""
BRITISH_TYPES = vocabulary("close row walk green hill rise vale view side end park gate croft wynd brae fields yard")
"""These are enough after a word such as "at", or before a town."""
DIRECTIONS = vocabulary("N S E W NE NW SE SW")

TYPES = (
    SURE_TYPES
    | EVERYDAY_TYPES
    | BRITISH_TYPES
    | vocabulary(
        """brook brooks burg burgs canyon cape circles cliff cliffs common commons corner corners courts cove coves
    creek crest crossing crossroad dale dam divide drives estate estates fall falls ferry ford fords forest
    forges fort garden glen glens greens groves harbor harbors harbour haven heights hills hollow inlet isle
    junction junctions knoll knolls lake lakes land landing loaf lodge mall manor manors meadow meadows mill
    mills motorway mountain mountains neck orchard oval overpass parks parkways passage pike pine pines plain
    plains prairie radial ranch rapid rapids ridge ridges river roads rue shoal shoals shore shores skyway
    springs spur spurs squares stravenue streets summit throughway trafficway underpass valley valleys via
    viaduct village villages ville vista walks ways well wells ter trl rise vale gate circuit promenade approach
    chase"""
    )
)
CALENDAR = vocabulary(
    """january february march april may june july august september october november december jan feb mar apr jun
    jul aug sep sept oct nov dec monday tuesday wednesday thursday friday saturday sunday mon tue wed thu fri
    sat am pm utc gmt"""
)
NOT_FIRST_WORDS = vocabulary("am pm gb tb mb in on at for and to by of hard supreme district")

PLAIN_TYPES = "street|st|avenue|ave|road|rd|boulevard|blvd|lane"
NOT_STREET_NAMES = "the|a|an|of|on|in|to|and|or|by|for|at|from|per|is|are|mile|miles|km|minutes?|years?|new|major|paved"
PARTICLES = "d[aeiou]s?|del|dell[aeio]|dei|l[ae]s?|los|van|von|der|den|am|an|im|of|the|upon|on|sur|en"
UNITS = (
    "apt|apartment|suite|ste|unit|flat|floor|fl|room|rm|building|bldg|studio"
    "|piso|puerta|depto|interior|piano|appartamento|appartement|lot|house|level|block|blk|bus|ap|app|apto|lgh|whg"
    "|wohnung|top|stiege|étage|bât|bloco|casa|sala|dpto|esc|lok|daire|kat|soi"
)
TYPES_FIRST = (
    "rue|avenue|boulevard|bd|chemin|allée|impasse|quai|(?:place|route|square) d[eu]s?|calle|avenida|rua|triq|jalan"
    "|đường"
)
TYPES_FIRST_AS_WRITTEN = (
    r"Rue|Avenue|Boulevard|Chemin|Via|Viale|Piazza|Corso|Vicolo|Strada|Largo|Borgo|Contrada"
    r"|Calle|Avenida|Avda\.|Av\.|Paseo|Plaza|Camino|Carrer|Carrera|Carretera|Ronda|Pasaje|C/|Glorieta|Callejón|Calzada"
    r"|Urbanización|Rua|Travessa|Praça|Alameda|Estrada|Rodovia|ul\.|ulica|[Aa]leja|[Pp]lac|Jalan|Jl\."
    r"|Ulica|Ulice|Bulevar|Bulevardul|Bd\.|Calea|Trg|Triq|Rruga|Leoforos|Odos|Lorong|Đường|Kalye|Rambla|Ruta|Cra\."
    r"|Rond-point|Cours|Passeig|Piazzale|Lungomare|Salita|An der|Auf der|Unter den"
)
ENDINGS = (
    "straße|strasse|str|weg|gasse|platz|allee|damm|ufer|straat|laan|gracht|plein|kade|dreef|singel|gatan|vägen|gränd"
    "|veien|vegen|gata|gade|vej|katu|ntie|kuja|steeg|baan|stigen|torget|vegur|braut|stræti|stræde|polku|dijk|chaussee|graben|steig"
)
TYPES_LAST = (
    "utca|út|u|tér|körút|Caddesi|Cad|Cd|Sokak|Sokağı|Sok|Sk|Bulvarı|vei|väg|gata|allé|iela|gatvė|tänav|cesta|ulica|Soi"
)
AUSTRALIAN_STATES = "NSW|VIC|QLD|WA|SA|TAS|ACT|NT"
STATES = (
    "A[AEKLPRZ]|C[AOT]|D[CE]|FL|GA|HI|I[ADLN]|K[SY]|LA|M[ADEINOST]"
    "|N[CDEHJMVY]|O[HKR]|P[AR]|RI|S[CD]|T[NX]|UT|V[AT]|W[AIVY]"
)
