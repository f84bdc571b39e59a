"""Classes of words that the rules lean on."""

from store.search import similarity


def word_set(text: str) -> frozenset[str]:
    return frozenset(text.split())


DETERMINERS = word_set("the my that this these those a an our of")
JOINERS = word_set("to that about of for re saying called named titled")
"""What may stand between a request and its title."""
PRONOUNS = word_set("it this that them")
QUESTION_WORDS = word_set("what whats when whens where wheres who whos whose why how hows which")
AUXILIARIES = word_set("am is are was were do does did have has had will would can could should shall may might")
REQUEST_WORDS = word_set(
    """remind reminder reminders remember forget ping nudge add put pop stick schedule create make set save note jot
    calendar diary todo task list"""
)
"""With none of these, a message only states something, and could as well be the title that we asked for."""
SECOND_THOUGHTS = word_set("no wait sorry actually mean meant rather scratch instead make better nope")
SMALL_WORDS = similarity.STOP_WORDS

ERRAND_VERBS = word_set(
    """apply arrange ask back bake book bring buy call cancel change charge chase check clean clear collect confirm
    cook defrost descale do draft drink drop email empty feed file fill find finish fix follow get give go
    grab hang hoover install invite iron leave lock look make message mow move order organise organize pack
    paint pay phone pick plan post practise practice prep prepare print put read register renew repair
    replace reply research return review ring run schedule sell send set sign sort start stretch study
    submit take talk tell text tidy top transfer turn update upload vacuum visit walk wash watch water wrap
    write"""
)
ALSO_THINGS = word_set(
    "book drink file paint phone plan print ring sign text top watch water wrap pack iron post order"
)
"""Verbs of errands that are as often things to be counted."""
PAST_FORMS = {
    past: verb
    for past, _, verb in (
        pair.partition(":")
        for pair in word_set(
            """bought:buy paid:pay sent:send got:get took:take taken:take made:make wrote:write written:write
            rang:ring fed:feed did:do gave:give sold:sell found:find told:tell brought:bring
            hung:hang ran:run went:go put:put tidied:tidy replied:reply applied:apply emptied:empty
            studied:study read:read"""
        )
    )
}

OCCASIONS = word_set("meeting meetings appointment appointments appt appts mtg booking bookings plans")
"""Words for an event that its title may well lack: "the dentist appointment" is "Dentist"."""
EVENT_NOUNS = OCCASIONS | word_set(
    """call lunch dinner breakfast brunch coffee drinks party interview standup sync catchup review demo workshop
    class lesson session training conference dentist doctor doctors gp physio haircut massage vet checkup
    flight train wedding concert gig match game practice rehearsal exam holiday vacation leave trip offsite
    visit bbq barbecue date yoga gym pilates presentation webinar lecture seminar retro kickoff therapy mot
    viewing funeral reunion cinema movie anniversary birthday recital festival tournament"""
)
SHOPPING = dict.fromkeys(("shop", "grocery", "groceries"), "shopping")
EVENING_EVENTS = word_set(
    "dinner supper drinks party concert gig bbq barbecue cinema movie film theatre pub quiz night evening"
)
MORNING_EVENTS = word_set("breakfast brunch")

RELATIONSHIPS = word_set(
    """mum mom mother dad father sister brother wife husband partner girlfriend boyfriend fiance fiancee son
    daughter aunt auntie uncle cousin niece nephew grandma grandmother granny grandad grandpa grandfather
    friend mate neighbour neighbor flatmate roommate housemate colleague coworker boss manager client
    customer assistant mentor landlord landlady tenant doctor gp dentist plumber electrician accountant
    lawyer solicitor cleaner nanny babysitter teacher tutor coach trainer vet builder mechanic hairdresser
    therapist physio agent supplier investor cofounder"""
)
