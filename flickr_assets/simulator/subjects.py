"""What simulated photos are of: the tags and titles of each subject.

Tags are listed from common to rare. Some belong to two subjects in different senses: tiger,
jaguar, crane, moth, mustang, star, shell, spots.
"""

from dataclasses import dataclass


@dataclass(frozen=True)
class Subject:
    tags: str
    titles: str
    """Separated by semicolons."""


SUBJECTS = {
    "sunsets": Subject(
        "sunset sun dusk orange sky evening clouds horizon glow silhouette goldenhour twilight "
        "reflection red sundown afterglow calm rays",
        "Last light;Sunset over the bay;Afterglow;Golden hour;The sun goes down;Orange evening",
    ),
    "mountains": Subject(
        "mountains snow peak alps hiking summit glacier ridge valley trail rock climbing "
        "altitude pass alpine trekking cairn scree",
        "Above the valley;Snow on the ridge;Summit morning;The high pass;Three peaks;Glacier view",
    ),
    "waves": Subject(
        "sea waves ocean surf beach blue coast tide water foam shore swell spray surfing "
        "breakers seascape shell storm",
        "High tide;Breaking waves;Swell from the west;Sea foam;Morning surf;Open ocean",
    ),
    "skylines": Subject(
        "city night skyline lights downtown urban skyscraper towers longexposure neon "
        "cityscape rooftop moon bluehour traffic metropolis crane street",
        "City lights;Downtown after dark;Skyline;From the rooftop;Night shift;Towers at midnight",
    ),
    "flowers": Subject(
        "flower garden petals bloom spring macro pink daisy blossom meadow pollen botanical "
        "yellow wildflowers cosmos lily stamen tiger",
        "In full bloom;Spring garden;Petals;Daisy patch;First flowers;Meadow colours",
    ),
    "tigers": Subject(
        "tiger stripes bigcat bengal wildlife zoo predator fur siberian feline whiskers cub "
        "endangered india safari roar paws amur",
        "Stripes;Bengal tiger;Tiger at rest;Burning bright;The stare;Amur tiger",
    ),
    "jaguars": Subject(
        "jaguar spots bigcat rosettes wildlife rainforest pantanal predator fur feline amazon "
        "panthera jungle brazil riverbank camouflage zoo stalking",
        "Rosettes;Jaguar on the bank;Spotted coat;Pantanal jaguar;Hidden hunter;Jungle cat",
    ),
    "cars": Subject(
        "car classic jaguar vintage chrome mustang roadster coupe engine wheels rally "
        "carshow racing restored convertible garage motor shell",
        "Classic coupe;Chrome and paint;At the car show;Restored roadster;Sunday drive;Old racer",
    ),
    "forests": Subject(
        "forest trees mist pine woods green fog moss woodland evergreen path ferns spruce "
        "hiking canopy quiet bark undergrowth",
        "Mist in the pines;Deep woods;Evergreen;Forest morning;Among the trees;Fog rolling in",
    ),
    "stars": Subject(
        "stars night milkyway astrophotography aurora sky galaxy star longexposure darksky "
        "constellation northernlights tripod meteor nebula cosmos moon orion",
        "Under the stars;Aurora;Milky Way rising;Dark sky;Northern lights;Clear night",
    ),
    "birds": Subject(
        "birds flight crane wings flock migration birding geese feathers wetland heron "
        "wildlife gull marsh formation nest plumage sky",
        "Heading south;Cranes in flight;The flock;Wings;Over the marsh;Morning migration",
    ),
    "facades": Subject(
        "architecture windows facade building pattern geometry lines modern symmetry "
        "concrete urban balcony grid minimal glass wall repetition city",
        "Windows;Facade study;The grid;Repetition;Modern living;Lines and glass",
    ),
    "deserts": Subject(
        "desert dunes sand sahara dry heat cactus arid shadows ripples canyon oasis "
        "mojave wind caravan mustang erg sun",
        "Dunes;Sea of sand;Desert noon;Wind and sand;Dry country;Long shadows",
    ),
    "aircraft": Subject(
        "aircraft airshow aviation biplane tiger moth propeller wings flight pilot aerobatics "
        "mustang airfield vintage smoke formation cockpit jaguar",
        "Tiger Moth;Smoke on;Fly-past;At the air show;Old wings;Formation flying",
    ),
    "butterflies": Subject(
        "butterfly insect macro wings moth monarch swallowtail nectar tiger garden spots "
        "lepidoptera antennae summer closeup pollinator admiral meadow",
        "Swallowtail;Wings open;Monarch;Garden visitor;A moment's rest;Tiger moth",
    ),
    "harbours": Subject(
        "boats harbour sailing sail marina yacht sea regatta mast port crane pier "
        "lighthouse dock water anchor dinghy star",
        "Regatta day;White sails;Leaving harbour;Fair wind;At anchor;Race to the buoy",
    ),
}

# Tags that say nothing of the subject.
GENERAL_TAGS = (
    "nature travel landscape light outdoors color beautiful photography holiday explore "
    "weekend favourite"
)
CAMERA_TAGS = "canon nikon sony fujifilm olympus pentax leica iphone film 50mm"
PLACE_TAGS = (
    "california scotland norway iceland australia canada italy spain portugal chile kenya "
    "newzealand france wales oregon patagonia 日本 españa österreich ελλάδα québec ประเทศไทย"
)
MACHINE_TAGS = "exif:make=nikon exif:make=canon vision:outdoor=099 geo:lat=45788389"
