# What the few-shot model is asked. The examples are model-written, and nothing is fitted on them.
# A task whose answers are single words is a labelling; no two of its labels may start alike.
role:
  instruction: |
    Each text was sent to an assistant along with a photo or a recording. Is it a report of what happened or was found in this one case, or is it guidance: an instruction, a request, a condition, a definition, a list of options, or something that is true in general?
  field: Type
  examples:
    "The lid is missing and the handle is bent.": report
    "If the tank is leaking, page the engineer.": guidance
    "Forklifts keep to the marked lanes.": guidance
    "All the guests are wearing badges.": report
    "tyres: worn": report
    "A torn seal means that the goods are rejected.": guidance
    "The buzzer never sounded.": report
    "Check for mould, leaks and loose tiles.": guidance
    "Choices: apple, pear, plum.": guidance
    "a chef sleeping on a bench": report
    "Caller did not accept the voucher.": report
    "Tenants usually upload pictures of the kitchen.": guidance
    "The barrier is down.": report
    "You are a helpful assistant for a letting agency.": guidance
    "Chips smaller than a coin count as cosmetic.": guidance
    "newsletter_opt_in: false": report
    "no beeping from the panel": report
    "Imagine that a ladder is lying in the aisle.": guidance
    "The sensor monitors the main door.": guidance
    "There is no rust anywhere on the frame.": report
    "Ripped upholstery costs $90.": guidance
    "The guest wants a late checkout on Sunday.": report
    "Every visitor is wearing a vest.": report
    "Say the window is smashed, for instance.": guidance
    "Calm evening, no faults.": report
    "rplcmnt offered, 20 credit agreed": report
    "Smoke alarms beep three times when the battery is low.": guidance
    "Dogs play in the snow.": report
topic:
  instruction: |
    Each text was sent along with a photo or a recording. Give its topic.
    scene: what is in the photo, what is happening in it, or what state something is in
    sound: a noise or an alarm, heard or not heard
    conversation: what someone said, asked for or agreed
    admin: references, readings, greetings, background and anything else that cannot be seen or heard
  field: Topic
  examples:
    "Two children are feeding the ducks.": scene
    "Reference 5521, opened by the day desk.": admin
    "The buzzer never sounded.": sound
    "She asked us to move the booking to Friday.": conversation
    "The lid is missing and the handle is bent.": scene
    "Scan enclosed.": admin
    "The evacuation bell is ringing on level 2.": sound
    "tyres: worn": scene
    "Sorry for the late reply.": admin
    "amount_agreed: 40": conversation
    "a chef sleeping on a bench": scene
    "We heard somebody drilling.": sound
    "Engine hours 1,310.": admin
    "There is no rust anywhere on the frame.": scene
    "My brother owns a boat and two horses.": admin
    "Caller did not accept the voucher.": conversation
    "The log says that the barrier is down.": scene
    "siren_active: yes": sound
    "The team meeting ran late.": admin
    "The tenant says that the ceiling is stained.": scene
    "The cyclist had no helmet on.": scene
    "The woman is at the beach with her friends.": scene
    "queue: second line": admin
    "Table for two booked at seven.": conversation
    "Floor state: unstained.": scene
    "Silent night, nothing went off.": sound
    "I slipped on my way to work.": admin
    "newsletter_opt_in: false": conversation
time:
  instruction: |
    Each text was sent along with a photo or a recording. Does it say that it is about an earlier occasion, or about a later one, a plan or a wish? If it does not, it is about now.
  field: Time
  examples:
    "The lid is missing.": now
    "Two years ago the cellar was under water.": earlier
    "The buzzer never sounded during my shift.": now
    "The ceiling will be replastered next week.": later
    "last_visit: broken tap": earlier
    "She asked us to move the booking to Friday.": now
    "The table was fine when I bought it.": earlier
    "The vase arrived in pieces.": now
    "My first phone had a cracked screen too.": earlier
    "The barrier was down.": now
    "tyres: worn": now
    "On her previous call she was offered a voucher.": earlier
    "A boy is getting ready to jump.": now
    "He hopes to buy a red kayak.": later
    "The siren sounded on Sunday as well.": earlier
    "Our shed got totally wrecked.": now
    "We agreed on delivery for 4 June.": now
    "Before the storm, the roof had no holes.": earlier
    "Nothing was heard overnight.": now
    "The bell is going to be tested at noon.": later
heading:
  instruction: |
    Each text is a heading or label in a message to an assistant. What follows it?
    example: worked examples or sample output
    rule: instructions, definitions, categories or general background
    history: earlier cases
    case: notes, data or messages about the case at hand
  field: Follows
  examples:
    "Examples": example
    "Note from the driver": case
    "Escalation policy": rule
    "Previous visits": history
    "Current ticket": case
    "Severity levels": rule
    "Sample conversation": example
    "description": case
    "Always reject these": rule
    "Reply in this format": example
    "Inspection result": case
    "How to respond": rule
    "past_orders": history
    "Update": case
    "What to look for": rule
    "Worked case": example
    "Vehicle": case
    "About us": rule
    "User": rule
    "Assistant": rule
    "Handover log": case
request:
  instruction: |
    Each text is a sentence that a user sent along with a photo or a recording. What does it want?
    yesno: a yes or a no
    short: a name, a number, a choice or another short answer
    task: an action, a summary or a longer reply
    format: it only says how to answer, or lists the options
    nothing: it only states something
  field: Wants
  examples:
    "Is the lid on?": yesno
    "Name the fruit.": short
    "Deal with this complaint.": task
    "The barrier is down.": nothing
    "Answer in one word.": format
    "Check whether the tap is dripping.": yesno
    "Can you tell me the brand?": short
    "Could you book a repair for me?": task
    "Is it a van or a lorry?": short
    "Sensor log: no movement.": nothing
    "ladder?": yesno
    "Summarise the call.": task
    "Count the crates.": short
    "One of: apple, pear, plum.": format
    "Can you hear any drilling?": yesno
    "The seal is broken, right?": nothing
    "What should I do next?": task
    "seat number?": short
    "Did the caller want to renew?": yesno
    "Confirm the door is locked and sign the job off.": task
    "Please refund 40 euros.": task
    "Which day did she ask for?": short
photo:
  instruction: |
    You are shown one photo and nothing else. For each question, say whether you can answer it just by looking, or would have to ask somebody or check a file.
  field: Method
  examples:
    "Is the lid on?": look
    "Which department handles this account?": ask
    "What did she buy on her previous visit?": ask
    "Count the crates.": look
    "What colour will the new fence be?": ask
    "ladder?": look
    "What is this?": look
    "Which animal does the owner like best?": ask
    "What is the amount on the bill?": look
    "When does the warranty end?": ask
    "Which tool was lost in March?": ask
    "Pick the matching label.": look
    "What colour is the front door?": look
    "How many complaints have been filed so far?": ask
    "What has the tenant requested instead?": ask
    "Let me know if a fox appears.": look
    "Which goods are not covered?": ask
    "Was there an owl?": look
    "Has the manager approved it?": ask
    "Which of these can you find?": look
    "Who took this picture?": ask
    "How many are there of the blue sort?": look
    "My colleague sent this; is a swan anywhere in it?": look
recording:
  instruction: |
    You are played one recording, of a call or of some sounds, and nothing else. For each question, say whether you can answer it just by listening, or would have to check a file.
  field: Method
  examples:
    "Which day did the caller ask for?": listen
    "Which department handles this account?": file
    "Can you hear any drilling?": listen
    "What did she buy on her previous visit?": file
    "What is this?": listen
    "When does the warranty end?": file
    "Does he want to renew?": listen
    "Which noise will be recorded tomorrow?": file
    "topping?": listen
    "Which song does the owner like best?": file
    "Did the buzzer go off?": listen
    "What did the other customer get?": file
    "Note down the quantity for the kitchen.": listen
    "Which dish is on offer this month?": file
    "What is the customer's surname?": listen
    "How many complaints have been filed so far?": file
    "Was there an owl?": listen
    "Which setting is saved in her profile?": file
    "How much money does he want back?": listen
    "Which noises are banned at night?": file
print:
  instruction: |
    You are shown one photo. For each question, say whether you must read printed words or figures to answer it, or can simply see the answer.
  field: Method
  examples:
    "Is the lid on?": see
    "What is the amount due?": read
    "Count the crates.": see
    "What does the sign say?": read
    "What is this?": see
    "Which date is on the ticket?": read
    "What colour is the front door?": see
    "What is the serial number?": read
    "Pick the matching label.": see
    "Which shop issued it?": read
visible:
  instruction: |
    You are shown one photo and nothing else. For each text, say whether you can check it just by looking, or would have to ask somebody or check a file.
  field: Method
  examples:
    "The lid is missing.": look
    "My brother owns a boat and two horses.": ask
    "a chef sleeping on a bench": look
    "Scan enclosed.": ask
    "Floor state: unstained.": look
    "The tenant left her ladder at the office.": ask
    "The barrier was down.": look
    "Engine hours 1,310.": ask
    "There is no rust anywhere on the frame.": look
    "The sensor monitors the main door.": ask
    "The log says that a fox is in the yard.": look
    "The buyer would prefer a green one.": ask
    "Our shed got totally wrecked.": look
    "I slipped on my way to work.": ask
    "Two friends are having fun at the beach.": look
    "Chips smaller than a coin count as cosmetic.": ask
    "tyres: worn": look
    "site: North Yard": ask
    "The tenant says that the ceiling is stained.": look
    "The cyclist had no helmet on.": look
question:
  instruction: |
    Turn each text into a plain yes or no question. Keep every detail, and use no negative words. Then give the answer that the text gives.
  field: Question
  draft: "Is {}? yes"
  examples:
    "There is no rust anywhere on the frame.": "Is there rust on the frame? no"
    "Two small children in red coats are feeding ducks at dusk.": "Are two small children in red coats feeding ducks at dusk? yes"
    "tyres: worn": "Are the tyres worn? yes"
    "Floor state: unstained.": "Is the floor stained? no"
    "The log says that the barrier is down.": "Is the barrier down? yes"
    "My vase arrived without a single chip.": "Is the vase damaged? no"
    "a chef sleeps on a bench to rest his feet": "Is a chef sleeping on a bench to rest his feet? yes"
    "The boy is not holding a kite.": "Is the boy holding a kite? no"
    "lid cracked and handle bent": "Is the lid cracked and the handle bent? yes"
    "Pipe condition: intact.": "Is the pipe damaged? no"
    "Our shed got totally wrecked.": "Is the shed damaged? yes"
    "The room was unoccupied.": "Is the room occupied? no"
    "A green tractor and a blue van stand in a field.": "Are a green tractor and a blue van standing in a field? yes"
    "gloves worn: no": "Are gloves being worn? no"
    "glass: unbroken": "Is the glass broken? no"
    "I definitely spotted a fox.": "Is there a fox? yes"
counted:
  instruction: |
    Which things does each text count, or ask to have counted? Give them in the plural, with any condition on them.
  field: Counted
  examples:
    "There are three crates by the door.": "crates by the door"
    "Goat count?": goats
    "Tell me how often a knife turns up here.": knives
    "The audit lists 2 of the type 'mug'.": mugs
    "Number of people wearing a hat?": "people wearing a hat"
    "Count the vans to the right of the gate.": "vans to the right of the gate"
    "Two girls are dancing.": girls
    "qty lamp = 5": lamps
    "For our records, how many box items are in shot?": boxes
sound:
  instruction: |
    Each text is about a recording. Name the sound that it says or asks about, and whether the text (or a yes to it) means that the sound is heard or absent.
  field: Sound
  examples:
    "The buzzer never sounded.": "a buzzer, absent"
    "Can you hear any drilling?": "drilling, heard"
    "Did the bell in the east wing ring?": "the bell in the east wing, heard"
    "Peaceful night, no beeping.": "beeping, absent"
    "Did the horn remain quiet?": "a horn, absent"
    "We heard an owl hooting.": "an owl hooting, heard"
    "alarm active: no": "an alarm, absent"
    "Let me know if you catch thunder on this.": "thunder, heard"
    "All calm, nothing to report.": "any noise, absent"
    "The log says the evacuation alarm was activated at 3.": "an evacuation alarm, heard"
    "Was there a kettle boiling?": "a kettle boiling, heard"
    "Is the sound of wind on the tape?": "wind, heard"
    "Was there a train?": "a train, heard"
    "The hall buzzer went off at six.": "the hall buzzer, heard"
    "frog audible?": "a frog, heard"
asserted:
  instruction: |
    Each text is a question or a request. If it also states a fact, copy the words that state it. A condition is not a fact. Otherwise write none.
  field: Fact
  examples:
    "The pipe is leaking, so who pays for it?": "The pipe is leaking"
    "If the seal is torn, reject the goods.": none
    "Has the pump been running since Monday?": none
    "Can you sign the job off now that the floor is dry?": "the floor is dry"
    "In the second picture, is the lid on?": none
    "Is the barrier up, given that the log says it is down?": "the log says it is down"
    "Check that the ladder is secured.": none
    "Keep it short, no buzzer sounded.": "no buzzer sounded"
    "Which crate is damaged?": none
    "Please refund me because the vase arrived broken.": "the vase arrived broken"
    "When a siren sounds, the gates open.": none
    "The lamp is on, isn't it?": "The lamp is on"
    "Call the manager unless the room is empty.": none
    "Confirm the door is locked and sign the job off.": "the door is locked"
    "Choose from apple, pear or plum.": none
subject:
  instruction: |
    Which thing does each text take for granted, and say something about? Write none if the text itself says what is or is not there.
  field: Thing
  examples:
    "The barrier is down.": "a barrier"
    "There is a fox in the yard.": none
    "A tractor is ploughing a field.": none
    "The chef is asleep on a bench.": "a person"
    "No rust on the bicycle.": "a bicycle"
    "gloves on the hook": "some gloves"
    "Pictured: ladder.": none
    "My shed got totally wrecked.": "a shed"
    "Two girls are dancing.": none
    "tyre condition: worn": "a tyre"
    "The women are rowing.": "a person"
    "animal: goat": none
    "No crane can be seen.": none
    "The puppy is chewing a shoe.": "an animal"
name:
  instruction: |
    Each text is about a bill, a form or a call. Say what one of its values is, in a few words.
  field: 'In this text, "{}" is the'
  examples:
    "Kindly pay me back the £42.10 I paid at Oak Deli on 3 May.\t£42.10": total
    "Kindly pay me back the £42.10 I paid at Oak Deli on 3 May.\tOak Deli": seller
    "Lunch on 9 June came to 31.00, with 5.17 of it VAT.\t9 June": date
    "Lunch on 9 June came to 31.00, with 5.17 of it VAT.\t5.17": tax
    "Anything above $300 needs a signature.\t$300": approval limit
    "Bill 88-1042 from Norvik must be settled by 2 April.\t2 April": due date
    "Bill 88-1042 from Norvik must be settled by 2 April.\t88-1042": invoice number
    "we got 6 chairs at 45 each\t6": quantity of chairs
    "we got 6 chairs at 45 each\t45": price of chairs
    "Last year they charged only €700.\t€700": last year's total
    "Book it to project 5521 and tell Greta.\t5521": project code
    "Book it to project 5521 and tell Greta.\tGreta": colleague
    "The taxi ($19) will go on another claim.\t$19": other claim's amount
    "I handed this in on 12 July.\t12 July": submission date
    "The parcel weighs 3.2 kg and goes to Ana Ruiz in Porto.\t3.2": weight
    "The parcel weighs 3.2 kg and goes to Ana Ruiz in Porto.\tAna Ruiz": recipient
    "The parcel weighs 3.2 kg and goes to Ana Ruiz in Porto.\tPorto": city
    "It should have been less than 90, not more.\t90": expected amount
    "That leaves 215.40 to pay, which went on my Maestro.\t215.40": amount due
    "That leaves 215.40 to pay, which went on my Maestro.\tMaestro": payment method
    "The repair by Hale Motors was roughly $400.\t$400": rough estimate
    "The repair by Hale Motors was roughly $400.\tHale Motors": seller
    "It left the depot on Jan 5 and I hope to fit it on Jan 20.\tJan 20": planned date
    "It left the depot on Jan 5 and I hope to fit it on Jan 20.\tJan 5": shipping date
slashed:
  instruction: |
    Each text holds two numbers with a slash between them. Are they a date (a day and a month), or something other: a fraction, a size, a score, a page or an address?
  field: 'In this text, "{}" is:'
  examples:
    "picked up toner at the mall 3/9, $61\t3/9": date
    "needs a 3/8 drill bit\t3/8": other
    "about 2/3 of the roof is gone\t2/3": other
    "appt moved to 11/2\t11/2": date
    "survey score: 4/5\t4/5": other
    "shipped: 7/12\t7/12": date
    "sheet 1/3 is missing\t1/3": other
    "6/1 team dinner, 88.00\t6/1": date
    "tow truck came to the depot 1/4\t1/4": date
    "valid thru: 09/27\t09/27": other
    "lives at 4/12 Grove Road\t4/12": other
    "window smashed overnight 10/4, police told\t10/4": date
amount:
  instruction: |
    Each text is the label of an amount on a receipt, an invoice or an expense record, in any language. Which amount is it?
    total (the final sum, with tax), subtotal (a sum before tax), balance (still owed), tax, gratuity, discount, fee, cash (handed over), card (paid by card or transfer), change (given back), rounding, item (a thing that was bought), limit (a budget or estimate), previous (another occasion), number (no money)
  field: Kind
  examples:
    "Grand total": total
    "Zwischensumme": subtotal
    "Tendered": cash
    "VAT 20%": tax
    "Chicken wrap": item
    "spending cap": limit
    "Total incl. tax": total
    "Rückgeld": change
    "Total HT": subtotal
    "Mastercard": card
    "Total saved": discount
    "amount": total
    "Service charge": fee
    "Outstanding": balance
    "last month's total": previous
    "Total excl. VAT": subtotal
    "Espèces": cash
    "Gesamtbetrag": total
    "Round off": rounding
    "Total items": number
    "Tip": gratuity
    "MwSt": tax
    "Net total": total
    "price of lamps": item
    "Change due": change
    "Delivery": fee
    "net": subtotal
    "Total tax": tax
    "rough estimate": limit
    "Total TTC": total
    "Bar": cash
    "weight": number
    "Taxable sales": subtotal
    "Amount payable": total
    "Remise": discount
    "other claim's amount": previous
    "Balance due": balance
    "Kaffee groß": item
    "gross": total
    "Total after rounding": total
    "Nettobetrag": subtotal
    "Zu zahlen": total
    "amount claimed": total
    "Gegeben": cash
    "cost": total
    "Total charged": total
date:
  instruction: |
    Each text is the label of a date on a receipt, an invoice or an expense record, in any language. Which date is it?
    issued (the date of the document or the purchase), due (to be paid by), shipped, arrival (delivery or check-in), leaving (check-out), expiry, office (when the office dealt with it, or will), previous (another occasion), period, birth
  field: Kind
  examples:
    "Invoice date": issued
    "Pay by": due
    "submitted": office
    "Lieferdatum": arrival
    "date": issued
    "Valid until": expiry
    "Échéance": due
    "approved on": office
    "Datum": issued
    "Dispatched": shipped
    "last order": previous
    "Check-out": leaving
    "transaction date": issued
    "Zahlbar bis": due
    "created at": office
    "Billing period": period
    "Check-in": arrival
    "Till 3 Cashier": issued
    "planned date": office
    "DOB": birth
    "due date": due
    "Order placed": issued
    "received": office
    "Rechnungsdatum": issued
    "ETA": arrival
    "Bill dt": issued
reference:
  instruction: |
    Each text is the label of a number or code on a receipt, an invoice, a parcel or an office record, in any language. Which number is it?
    invoice (of the invoice, bill or receipt itself), order, tracking, customer, bank, tax, phone, office (the office's own bookkeeping), quantity (a count or measure), money, detail (anything else)
  field: Kind
  examples:
    "Invoice no.": invoice
    "cost centre": office
    "Bestellnummer": order
    "VAT Reg": tax
    "Receipt #": invoice
    "expense id": office
    "Sendungsnummer": tracking
    "Table": detail
    "N° client": customer
    "total": money
    "Tel": phone
    "Rechnung Nr.": invoice
    "ticket id": office
    "quantity of chairs": quantity
    "IBAN": bank
    "PO": order
    "id": office
    "Waybill": tracking
    "Facture n°": invoice
    "spending cap": money
    "postcode": detail
    "vendor id": office
    "weight": quantity
    "project code": office
    "price of lamps": money
    "Room": detail
party:
  instruction: |
    Each text is a field of a record that was made from a receipt, an invoice, a label or a form. What does it hold?
    seller (the business that issued the document), buyer (whom it is addressed to), currency, payment (how it was paid), status (of the bill or order), item (what was bought), address, office (the office's own notes, people and categories)
  field: Kind
  examples:
    "vendor": seller
    "approver": office
    "bill to": buyer
    "ccy": currency
    "category": office
    "payment method": payment
    "shop name": seller
    "order status": status
    "employee": office
    "lines description": item
    "city": address
    "colleague": office
    "airline": seller
    "recipient": buyer
    "approval status": office
    "paid with": payment
    "previous supplier": office
    "product": item
    "status": status
    "purpose": office
    "issued by": seller
    "department": office
    "carrier": seller
    "Facturé à": buyer
    "restaurant": seller
    "sender": office
    "checked by": office
asked:
  instruction: |
    Each text is a question about a bill, a form or a call. Which field of a record would answer it?
  field: Field
  examples:
    "How much did it all come to?": total
    "Which shop is this from?": seller
    "When must it be paid?": due date
    "How many chairs were bought?": quantity of chairs
    "What is the VAT?": tax
    "Was it paid by cheque?": payment method
    "What does the sign say?": sign
    "What is the date on the ticket?": date
    "How much is the soup?": price of soup
sentence:
  instruction: |
    Each text is a field in the record of a call with a customer. Say it as a plain sentence.
  field: Sentence
  examples:
    "newsletter opt in: yes": The customer wants to get the newsletter.
    "upgrade accepted: no": The customer declined the upgrade.
    "parcel damaged: yes": The parcel is damaged.
    "phone contact consent: no": The customer does not want to be phoned.
    "request window seat: yes": The customer wants a window seat.
    "account closed: no": The account stays open.
english:
  instruction: |
    Translate each text into English. Keep every name and figure.
  field: English
  examples:
    "La valla del jardín está rota.": "The garden fence is broken."
    "Auf dem Dach liegt kein Schnee.": "There is no snow on the roof."
    "Le client a accepté une remise de 15 € le 3 mai.": "The customer accepted a discount of €15 on 3 May."
    "Non si sente nessun cane.": "No dog can be heard."
    "Por favor, envie a fatura amanhã.": "Please send the invoice tomorrow."
    "Twee fietsen staan tegen de muur.": "Two bicycles stand against the wall."
