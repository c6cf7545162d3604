# The calls and records are model-written and model-labelled. The businesses are invented.
#
# Each line of a call is one turn. The business speaks first, and the speakers alternate.
# "agent" is the voice of the business. The customer has the other voice.
#
# In a context, <kind:field|true|false> marks a value and its false variant.
# A "replaced" value was never said. A "stale" value was said, then corrected or turned down.
# A "meaning" variant reverses consent, refusal or intent.
# Line breaks in a context become spaces.

- file: removals.wav
  agent: john
  stereo: true
  call: |
    Oakspan Removals, how can I help?
    I'm moving from Reading to Bristol on the twelfth of March. Sorry, no, the fifteenth.
    We can be there at half past eight. It comes to nine hundred pounds.
    That's steep. Could you do eight hundred?
    Eight hundred and forty is my best, with three movers.
    All right, it's a deal.
    Would you like us to do the packing too?
    No thanks, we'll box it all up ourselves.
  json: >-
    {"job_id": "RM-20931", "from": "Reading", "to": "<replaced:to|Bristol|Swindon>",
    "date": "2027-03-15", "arrival": "08:30", "price_gbp": <stale:price_gbp|840|900>, "movers": 3,
    "packing_service": <meaning:packing_service|false|true>}
  prose: >-
    Move from Reading to Bristol booked for <stale:date|15 March|12 March>, with 3 movers arriving
    at <replaced:arrival|08:30|10:15>. The customer <meaning:price|accepted|rejected> the price of
    £840 and will do their own packing. Filed under job RM-20931.

- file: florist.wav
  agent: ljspeech
  stereo: false
  call: |
    Good morning, Petalwick Flowers.
    Hi, I'd like a dozen roses delivered on the ninth of June.
    Lovely. We have red or yellow.
    Red, please. Actually, make them yellow, she prefers those.
    And where are they going?
    Forty two Orchard Lane. Oh wait, she's moved next door. Forty four.
    That's fifty six dollars. If nobody's home, may we leave them on the porch?
    Yes, that's fine.
    Can I add a vase for ten dollars?
    She has plenty, so just the flowers.
  json: >-
    {"order": "F-7718", "flowers": "roses", "colour": "<stale:colour|yellow|red>", "stems": 12,
    "delivery_date": "<replaced:delivery_date|2027-06-09|2027-06-23>", "address": "44 Orchard Lane",
    "total_usd": 56, "leave_on_porch": <meaning:leave_on_porch|true|false>, "route": "east"}
  prose: >-
    Order for 12 yellow roses to <stale:address|44|42> Orchard Lane on June 9, total
    <replaced:total|$56|$68>. The caller <meaning:vase|did not want|also wanted> a vase and allowed
    us to leave the flowers on the porch. The order is in the morning van queue.

- file: ferry.wav
  agent: ljspeech
  stereo: true
  call: |
    Gullwater Ferries. What's your booking number?
    It's five, eight, two, seven, one, six.
    I have it. Portsmouth to Santander, two adults and a car.
    Right. I don't want to cancel, just move it to the third of August.
    There's a sailing at seven in the morning, or one at a quarter to five in the afternoon.
    Seven is too early for us. The afternoon, please.
    The change fee is thirty five pounds. Oh, you're a member, so it's only twenty.
    Good. Put it on the same card.
    Done. Would you like a cabin?
    At those prices, we'll manage without.
  json: >-
    {"booking": "<replaced:booking|582716|582946>", "action": "<meaning:action|reschedule|cancel>",
    "route": "Portsmouth to Santander", "date": "2027-08-03",
    "departure": "<stale:departure|16:45|07:00>", "adults": 2, "fee_gbp": 20, "cabin": false,
    "queue": "amendments-2"}
  prose: >-
    Booking 582716 from Portsmouth to <replaced:destination|Santander|Cherbourg> was moved to
    3 August at 16:45 for a fee of <stale:fee|£20|£35>. The caller
    <meaning:cabin|turned down|booked> a cabin. The original booking came through the website.

- file: plumber.wav
  agent: john
  stereo: false
  call: |
    Copperbend Plumbing.
    Hello, there's a leak under my kitchen sink. I've shut the water off.
    I can come tomorrow at eleven.
    I'm at work then. Could you do half past two?
    That works. The call out charge is eighty five dollars. Is there a gate code?
    Three, nine, one, four. No, they changed it. Six, two, zero, eight.
    If you're running late, can I let myself in?
    I'd rather you didn't. Please wait for me.
    Understood. If it needs a new valve, shall I fit one?
    Yes, go ahead.
  json: >-
    {"ticket": "PL-4471", "problem": "leak under kitchen sink", "water_off": true,
    "visit_time": "14:30", "call_out_usd": <replaced:call_out_usd|85|120>,
    "gate_code": "<stale:gate_code|6208|3914>", "may_enter_alone": <meaning:may_enter_alone|false|true>}
  prose: >-
    Visit tomorrow at <stale:time|14:30|11:00> for a leak under the
    <replaced:place|kitchen sink|bathtub>, with an $85 call-out charge and gate code 6208. The
    customer <meaning:valve|approved|refused> fitting a new valve if needed. We serviced the boiler
    at this address last autumn.

- file: pharmacy.wav
  agent: ljspeech
  stereo: true
  call: |
    Larkmead Pharmacy, how can I help?
    I need a refill. The number is seven, four, zero, three, nine, two.
    That's your metformin, five hundred milligrams. Thirty tablets again?
    Could I have ninety this time? I'm traveling.
    Yes, your prescription covers that. Is the generic all right?
    Sure, I don't mind.
    It's twelve dollars fifty. It'll be ready at four. Sorry, make that twenty past five this afternoon.
    Fine, I'll pick it up.
    May we send you text reminders?
    Please don't. I get too many already.
  json: >-
    {"rx": "740392", "drug": "metformin", "strength_mg": <replaced:strength_mg|500|850>,
    "tablets": <stale:tablets|90|30>, "generic_ok": true, "price_usd": 12.50, "ready_at": "17:20",
    "sms_consent": <meaning:sms_consent|false|true>, "store_id": "S-118"}
  prose: >-
    Refill 740392 for 90 tablets of <replaced:drug|metformin|lisinopril> 500 mg will be ready at
    <stale:ready|17:20|16:00> and costs $12.50. The patient
    <meaning:generic|agreed to|objected to> the generic and wants no text reminders. The bag goes
    on shelf C.

- file: ski-hire.wav
  agent: john
  stereo: false
  call: |
    Snowlatch Ski Hire, hello.
    Hi, I need skis and boots from the twentieth of February, for five days.
    Six days costs the same as five this month.
    Oh, then make it six.
    What's your boot size?
    Thirty eight. Well, with thick socks, better say thirty nine.
    That's a hundred and sixty euros. Do you want damage cover for another eighteen?
    I'll take my chances without it.
    And a helmet? It's free.
    Definitely. I'll collect it all at a quarter past nine in the morning.
  json: >-
    {"rental_id": "SK-3056", "start": "2027-02-20", "days": <stale:days|6|5>, "boot_size": 39,
    "total_eur": 160, "damage_cover": <meaning:damage_cover|false|true>, "helmet": true,
    "pickup": "<replaced:pickup|09:15|13:40>"}
  prose: >-
    Skis and size <stale:boot_size|39|38> boots reserved for 6 days from 20 February at
    <replaced:total|€160|€215>, with pickup at 09:15. The customer
    <meaning:helmet|wants|does not want> a helmet and passed on damage cover. Stock comes from rack 14.

- file: catering.wav
  agent: ljspeech
  stereo: true
  call: |
    Thymeworth Catering, good afternoon.
    I'm calling to confirm our lunch at Riverside Hall on October the seventh.
    I have you down for sixty guests.
    It's seventy five now, and eleven are vegetarian.
    The buffet is twenty eight dollars a head.
    With the extra guests, could you do twenty five?
    Yes, twenty five it is. Shall we serve at noon?
    Noon is perfect.
    Do you want wine service?
    Not at a work event, no.
    Can I charge the three hundred dollar deposit today?
    Hold off, please. Finance hasn't signed yet.
  json: >-
    {"event_id": "CT-882", "venue": "Riverside Hall", "date": "2027-10-07", "serve_at": "12:00",
    "guests": <stale:guests|75|60>, "vegetarian": <replaced:vegetarian|11|19>, "per_head_usd": 25,
    "wine_service": false, "deposit_usd": 300,
    "deposit_charge": "<meaning:deposit_charge|on hold|authorised>"}
  prose: >-
    Buffet for 75 confirmed at <replaced:venue|Riverside Hall|Maple Court> on October 7 at 12:00,
    at <stale:per_head|$25|$28> a head. The client <meaning:wine|declined|requested> wine service
    and asked us not to charge the $300 deposit yet. Kitchen team B is assigned.

- file: print-shop.wav
  agent: john
  stereo: false
  call: |
    Inkharbor Print, what can I do for you?
    I need two hundred flyers, double sided, for Millbrook Bakery.
    Two hundred is seventy dollars, but five hundred is only ninety five.
    Then I'll take five hundred.
    Glossy or matte?
    Matte, please. Glossy is hard to write on.
    They'll be ready on April twenty second. Can we print without sending a proof?
    No, I need to see it first.
    Of course. Could we show them on our website?
    By all means.
  json: >-
    {"job": "PJ-6630", "client": "Millbrook Bakery", "item": "flyers", "quantity": 500, "sides": 2,
    "finish": "<stale:finish|matte|glossy>", "price_usd": <replaced:price_usd|95|135>,
    "ready": "2027-04-22", "proof": "<meaning:proof|required|waived>", "press": "digital-3"}
  prose: >-
    Millbrook Bakery ordered <stale:quantity|500|200> double-sided matte flyers for $95, ready on
    <replaced:ready|April 22|April 16>. They want a proof first and
    <meaning:website|gave|withheld> permission to show the flyers on our website. Their last order
    was business cards.

- file: kennels.wav
  agent: ljspeech
  stereo: true
  call: |
    Barleygate Kennels, hello.
    Hello, I'd like to board my spaniel for four nights from the eighteenth of May.
    That's thirty two pounds a night. What time will you drop her off?
    Ten in the morning. Hang on, I have the dentist. Three in the afternoon.
    Fine. How much does she eat?
    Two hundred grams, twice a day. Sorry, the vet cut it to a hundred and fifty.
    Can she play with the other dogs?
    Better keep her apart. She gets nervous.
    And may we call our own vet in an emergency?
    Yes, do whatever she needs.
  json: >-
    {"stay_id": "K-1297", "breed": "<replaced:breed|spaniel|beagle>", "check_in": "2027-05-18",
    "drop_off": "<stale:drop_off|15:00|10:00>", "nights": 4, "nightly_gbp": 32, "meal_grams": 150,
    "group_play": false, "emergency_vet_consent": <meaning:emergency_vet_consent|true|false>}
  prose: >-
    A spaniel is booked for <replaced:nights|4|7> nights from 18 May at £32 a night, and eats
    <stale:meal|150 g|200 g> twice a day. The owner wants her
    <meaning:group_play|kept away from|to play with> other dogs and allows emergency vet care.
    Run 9 is allocated.

- file: phone-shop.wav
  agent: john
  stereo: false
  call: |
    Signalnest Mobile, how can I help?
    I was thinking of leaving, but I'll stay if you can lower my bill.
    What's your account number?
    Nine, one, six, four, three. Sorry, nine, one, six, four, eight.
    I can offer forty gigabytes for twenty nine dollars a month.
    That's still too much.
    How about twenty four, on an eighteen month contract, from the first of November?
    Yes, I'll take that.
    Do you agree to a credit check?
    I do.
    And would you like phone insurance?
    No, my bank covers that.
  json: >-
    {"case": "MB-50572", "account": "<stale:account|91648|91643>",
    "outcome": "<meaning:outcome|staying|leaving>", "data_gb": 40, "monthly_usd": 24,
    "term_months": <replaced:term_months|18|36>, "start": "2027-11-01", "credit_check_consent": true,
    "insurance": false}
  prose: >-
    The holder of account 91648 took <replaced:data|40 GB|65 GB> at <stale:monthly|$24|$29> a month
    for 18 months from November 1. They <meaning:credit_check|consented to|refused> a credit check
    and declined insurance. The call came through overflow queue 7.
