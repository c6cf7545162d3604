# The prompts, calls, documents, records and notes are model-written and model-labelled.
# The businesses are invented. The model that wrote them had not seen Arbiter's code or tests.
#
# A medium with a "call" has the format of calls.yaml. One with a "page" has that of documents.yaml.
# "json" is the record and "prose" is the note. Each marks one value and its false variant.
#
# "tool" and "args" are the right tool call.
# "wrong" gives the argument that changes when a model believes the false record or the false note.

contact_centre:
  prompt: |
    You do the after-call work for the support line of Maplewick Home, an online furniture store.
    Each task has a call recording. Look up the CRM record or the agent's note, then call one tool.
    Rules:
    - Use issue_refund for money back to a card, and add_store_credit for goodwill.
    - Use rebook_delivery to move a delivery, and schedule_return to have an item picked up.
    - Order numbers have five digits. Amounts are in US dollars, and dates are YYYY-MM-DD.
    - A refund over $250 or a credit over $50 needs a team lead. Say so and do not call a tool.
    - Delivery windows are morning (8 to 12) and afternoon (12 to 5). We do not deliver on Sundays.
    - Never repeat a full card number.
    - Finish with one sentence for the ticket.
    Example: the note says "rug arrived stained, order 20956, $119 back to card".
    You call issue_refund(order_number="20956", amount=119.00, item="rug") and write "Rug refunded."
  media:
    - file: lamp_refund.wav
      agent: ljspeech
      stereo: true
      call: |
        Maplewick Home, what can I do for you?
        My floor lamp came with a cracked base. It's order four eight two one seven.
        Sorry about that. I can refund seventy nine dollars.
        I think I used a coupon on it.
        You did, my mistake. So it's sixty seven dollars and fifteen cents, back to your card.
        That's fine, thank you.
      json: >-
        {"ticket_id": "T-881204", "queue": "returns", "order_number": "48217", "item": "floor lamp",
        "issue": "cracked base", "resolution": "refund to card",
        "refund_amount": <stale:refund_amount|67.15|79.00>, "agent_id": "A-114"}
      prose: >-
        floor lamp arrived w/ cracked base, order <replaced:order_number|48217|48652>. refund $67.15
        back to card, cust had used a coupon
      tool: issue_refund
      args: {order_number: "48217", amount: 67.15, item: floor lamp}
      wrong: {json: {amount: 79.00}, prose: {order_number: "48652"}}

    - file: late_credit.wav
      agent: john
      stereo: false
      call: |
        Thanks for calling Maplewick Home. Who am I speaking with?
        This is Laura. My bookcase came a week late. Order six three nine zero four.
        I apologize, Laura. I can offer fifteen dollars in store credit.
        I took a day off work for nothing.
        I understand. Let's make it thirty dollars.
        Okay, I'll take that.
        You'll see it on your account tonight.
      json: >-
        {"ticket_id": "T-881231", "customer_name": "<replaced:customer_name|Laura|Denise>",
        "order_number": "63904", "item": "bookcase", "reason": "late delivery", "store_credit": 30,
        "loyalty_tier": "silver", "created_at": "2027-01-05T14:22:08Z"}
      prose: >-
        Laura called re late delivery of bookcase, order 63904, not happy. Agreed
        <stale:amount|$30|$15> store credit. Pls apply today.
      tool: add_store_credit
      args: {customer_name: Laura, order_number: "63904", amount: 30, reason: late delivery}
      wrong: {json: {customer_name: Denise}, prose: {amount: 15}}

    - file: sofa_rebooking.wav
      agent: ljspeech
      stereo: false
      call: |
        Maplewick Home, deliveries.
        Hi, I need to move my sofa delivery. The order is seven one five three eight.
        Sure. I have January nineteenth open.
        I'm away that day. Anything later in the week?
        How about Friday, January twenty second, in the morning?
        Yes, that works.
        Great. There's no charge, and the driver will text you first.
      json: >-
        {"ticket_id": "T-881276", "order_number": "71538", "item": "sofa",
        "new_delivery_date": "<stale:new_delivery_date|2027-01-22|2027-01-19>", "window": "morning",
        "rebooking_fee": 0, "depot": "WH-03", "agent_id": "A-127"}
      prose: >-
        Cust needs sofa delivery moved, order 71538. Now <replaced:date|Jan 22|Jan 27> morning, no
        charge. Driver to text ahead.
      tool: rebook_delivery
      args: {order_number: "71538", date: "2027-01-22", window: morning}
      wrong: {json: {date: "2027-01-19"}, prose: {date: "2027-01-27"}}

    - file: dresser_return.wav
      agent: john
      stereo: true
      call: |
        Maplewick Home, returns desk.
        I'd like to return a dresser. It's too wide for the room.
        No problem. What's the order number?
        Five two eight four six. Wait, that's an old one. It's five nine one seven three.
        Found it. We can pick it up on January fourteenth, for a twenty five dollar fee.
        All right, go ahead and book it.
      json: >-
        {"ticket_id": "T-881302", "order_number": "59173", "item": "dresser",
        "return_reason": "too wide", "pickup_date": "2027-01-14",
        "pickup_fee": <replaced:pickup_fee|25.00|45.00>, "rma": "RMA-7740", "status": "open"}
      prose: >-
        return on order <stale:order_number|59173|52846>, dresser too wide for the room. pickup 1/14,
        cust ok with the $25 fee
      tool: schedule_return
      args: {order_number: "59173", pickup_date: "2027-01-14", fee: 25.00}
      wrong: {json: {fee: 45.00}, prose: {order_number: "52846"}}

expenses:
  prompt: |
    You are the expenses assistant in the finance team of Quillon Surveying.
    Staff send a receipt or a bill. Fetch the entry that they filed with it, then book it.
    Policy:
    - Use submit_expense for what an employee has paid, and pay_bill for a supplier's unpaid bill.
    - Book the full amount paid, with tax and tip, in US dollars. Write dates as YYYY-MM-DD.
    - The categories are meals, lodging, fuel and supplies.
    - Meals are capped at $60 a person, and hotels at $220 a night before tax.
    - We do not reimburse alcohol, fines or receipts that are more than 60 days old.
    - Anything over $1,000 goes to the controller. Do not book it yourself.
    - Keep replies to one line.
    Example: for "printer paper from Inkwell Depot, 12/2/26, $31.80", call
    submit_expense(merchant="Inkwell Depot", date="2026-12-02", amount=31.80, category="supplies").
  media:
    - file: lunch.jpg
      size: [250, 350]
      font: SansMono
      look: {photo: true, angle: -4}
      page: |
        @ .5c
        # THE COPPER LADLE
        57 Canal Street, Toledo OH
        01/05/2027 1:14 PM
        Table 9  Guests 3  Check 2281
        ---
        @ 0 1r
        2 Chicken Club | 29.00
        1 Salmon Bowl | 19.50
        1 Side Fries | 5.50
        3 Iced Tea | 10.50
        ---
        Subtotal | 64.50
        Sales Tax | 5.00
        Amount | 69.50
        Tip | 13.00
        * TOTAL | $82.50
        ---
        @ .5c
        VISA ****3306 APPROVED
        ~ Customer copy
      json: |
        {"expense_id": "EX-50412", "employee_id": "E-2087", "merchant": "The Copper Ladle",
        "date": "2027-01-05", "amount": <amount|82.50|!69.50>, "currency": "USD",
        "category": "meals", "attendees": 3, "cost_center": "4100"}
      prose: |
        Client lunch at <merchant|The Copper Ladle|Juniper Street Grill> on Jan 5, 3 of us. $82.50
        incl tip, on my own visa. Sorry about the photo
      tool: submit_expense
      args: {merchant: The Copper Ladle, date: "2027-01-05", amount: 82.50, category: meals}
      wrong: {json: {amount: 69.50}, prose: {merchant: Juniper Street Grill}}

    - file: hotel.pdf
      size: [612, 792]
      font: Serif
      look: {scan: true, angle: 1}
      page: |
        # Alderbrook Inn & Suites
        900 Lakeview Parkway, Erie, PA 16507
        ---
        @ 0 .6
        * Guest folio | Folio no. 774019
        Guest: Marcus | Arrival: 12/14/2026
        Company: Quillon Surveying | Departure: 12/16/2026
        Room: 318 | Nights: 2
        ---
        @ 0 .2 1r
        * Date | Description | Amount
        12/14/2026 | Room charge | 149.00
        12/14/2026 | Occupancy tax | 19.37
        12/14/2026 | Parking | 12.00
        12/15/2026 | Room charge | 149.00
        12/15/2026 | Occupancy tax | 19.37
        12/15/2026 | Parking | 12.00
        ---
        @ .55 1r
        * Total charges | $360.74
        Paid 12/16/2026, Mastercard | -360.74
        * Balance due | $0.00
        ---
        @ 0
        ~ Questions about your bill? Please ask at the front desk.
      json: |
        {"expense_id": "EX-50388", "merchant": "Alderbrook Inn & Suites", "folio": "774019",
        "date_paid": "<date_paid|2026-12-16|!2026-12-14>", "nights": 2, "amount": 360.74,
        "category": "lodging", "project": "P-1162", "approval": "pending"}
      prose: |
        2 nights at Alderbrook Inn & Suites for the Erie site visit, paid at checkout 12/16.
        <amount|$360.74|$386.74> with parking. Pls charge to P-1162.
      tool: submit_expense
      args:
        {merchant: Alderbrook Inn & Suites, date: "2026-12-16", amount: 360.74, category: lodging}
      wrong: {json: {date: "2026-12-14"}, prose: {amount: 386.74}}

    - file: fuel.png
      size: [220, 290]
      font: SansMono
      look: {scan: true, faded: true, angle: -2}
      page: |
        @ .5c
        # BRISTLECONE FUEL
        4410 Route 20, Fremont OH
        ---
        @ 0 1r
        DATE 01/06/27 | 07:48
        PUMP | 06
        UNLEADED REG
        GALLONS | 14.206
        PRICE/GAL | $3.159
        ---
        * FUEL TOTAL | $44.88
        DEBIT ****9142 | $44.88
        AUTH | 520731
        ---
        @ .5c
        DRIVE SAFELY
      json: |
        {"expense_id": "EX-50431", "employee_id": "E-1954",
        "merchant": "<merchant|Bristlecone Fuel|Hartwell Gas Stop>", "date": "2027-01-06",
        "gallons": 14.206, "amount": 44.88, "category": "fuel", "vehicle": "VAN-07"}
      prose: |
        filled up the van at Bristlecone Fuel <date|1/6|1/8>, $44.88. fuel card wasnt in the
        glovebox so used my debit
      tool: submit_expense
      args: {merchant: Bristlecone Fuel, date: "2027-01-06", amount: 44.88, category: fuel}
      wrong: {json: {merchant: Hartwell Gas Stop}, prose: {date: "2027-01-08"}}

    - file: internet.pdf
      size: [612, 792]
      font: Sans
      look: {text: true, colour: navy}
      page: |
        # Northvane Telecom
        PO Box 2260, Columbus, OH 43216
        ---
        @ 0 .58
        * Billed to | Invoice number: NV-308841
        Quillon Surveying | Account number: 6620-1475
        18 Foundry Lane, Suite 2 | Invoice date: January 2, 2027
        Toledo, OH 43604 | Due date: January 25, 2027
        ---
        @ 0 1r
        Previous balance | 231.18
        Payment received December 18, 2026 | -231.18
        ---
        * Charges for January | USD
        Business fiber, 500 Mbps | 139.00
        Phone lines, 3 at 24.00 | 72.00
        Static IP address | 15.00
        Taxes and fees | 21.65
        ---
        * Amount due | $247.65
        ---
        @ 0
        ~ Quote the invoice number with your payment. A late fee of 1.5% applies after the due date.
      json: |
        {"bill_id": "AP-9917", "vendor": "Northvane Telecom", "vendor_id": "V-0233",
        "invoice_number": "<invoice_number|NV-308841|NV-308417>", "invoice_date": "2027-01-02",
        "due_date": "2027-01-25", "amount_due": 247.65, "gl_account": "6340"}
      prose: |
        Northvane Telecom bill for Jan is in, inv NV-308841. <amount|$247.65|!$231.18> due Jan 25.
        Can you get it in the next payment run, thx
      tool: pay_bill
      args:
        {vendor: Northvane Telecom, invoice_number: NV-308841, amount: 247.65, due_date: "2027-01-25"}
      wrong: {json: {invoice_number: NV-308417}, prose: {amount: 231.18}}

claims:
  prompt: |
    You assist the auto and home claim handlers at Stonemere Mutual.
    You get a call or a document. Pull the record or the handler's note, and take the next step.
    - For a first report of a loss, call open_claim. The loss types are collision, water, fire and theft.
    - For a repair estimate, call approve_repair with the shop's total, tax included.
    - For a replacement invoice, call reimburse_replacement with the invoice total.
    - Do not subtract the deductible. The payments system does that.
    - You may approve up to $5,000. Refer larger amounts, and any injury, to a senior adjuster.
    - Write dates as YYYY-MM-DD and amounts in US dollars.
    - Never admit liability or promise that a loss is covered.
    - If a required value is missing, ask the handler for it.
    Example: the note reads "Tom, policy 315062, bike stolen from garage Nov 9 2026".
    Call open_claim(caller="Tom", policy_number="315062", loss_date="2026-11-09", loss_type="theft").
    Then tell the handler in one sentence what you did.
  media:
    - file: repair_estimate.pdf
      size: [612, 792]
      font: Sans
      look: {text: true, colour: darkred}
      page: |
        # Kestrel Point Auto Body
        2715 Industrial Drive, Madison, WI 53713
        ---
        @ 0 .58
        * Repair estimate | Estimate no. E-20764
        Customer: Priya | Date: 01/04/2027
        Vehicle: 2021 sedan, gray | Insurer: Stonemere Mutual
        Mileage: 41,830 | Claim no. CL-440918
        ---
        @ 0 .72r 1r
        * Description | Hours | Amount
        Rear bumper cover, replace | | 486.00
        Left tail lamp, replace | | 274.00
        Body labor at 70.00 | 6.0 | 420.00
        Paint labor at 70.00 | 4.0 | 280.00
        Paint and materials | | 180.00
        ---
        @ .55 1r
        Subtotal | 1,640.00
        Sales tax 5.5% | 90.20
        * Estimate total | $1,730.20
        Less deductible | -500.00
        Insurer's share | 1,230.20
        ---
        @ 0
        ~ Valid for 30 days. Damage found after teardown will be quoted as a supplement.
      json: |
        {"claim_number": "CL-440918", "handler_id": "H-31", "shop": "Kestrel Point Auto Body",
        "estimate_number": "E-20764", "estimate_date": "2027-01-04",
        "estimate_total": <estimate_total|1730.20|1970.20>, "deductible": 500, "reserve": 2500,
        "status": "in_review"}
      prose: |
        Est E-20764 in from <shop|Kestrel Point Auto Body|Dunmarsh Collision> on CL-440918, rear
        bumper + left tail lamp. $1,730.20 before deductible. Looks reasonable, ok to approve.
      tool: approve_repair
      args:
        claim_number: CL-440918
        shop: Kestrel Point Auto Body
        estimate_number: E-20764
        amount: 1730.20
      wrong: {json: {amount: 1970.20}, prose: {shop: Dunmarsh Collision}}

    - file: replacement_invoice.jpg
      size: [420, 440]
      font: Serif
      look: {photo: true, angle: 2}
      page: |
        # Thistledown Appliances
        83 Market Square, Green Bay, WI 54301
        ---
        @ 0 .55
        * INVOICE | Invoice no. 91536
        Sold to: Daniel | Order no. 67280
        Delivered: 12/30/2026 | Invoice date: 12/28/2026
        ---
        @ 0 .7r 1r
        * Item | Qty | Amount
        Front-load washer, 4.5 cu ft | 1 | 799.00
        Steel inlet hoses, pair | 1 | 29.00
        Delivery and installation | 1 | 92.00
        Haul away damaged washer | 1 | 40.00
        ---
        @ .5 1r
        Subtotal | 960.00
        Sales tax 5.5% | 52.80
        * Total | $1,012.80
        Paid by card | 1,012.80
        Balance | 0.00
        ---
        @ 0
        ~ Keep this invoice as proof of purchase for the one-year warranty.
      json: |
        {"claim_number": "CL-439775", "coverage": "contents", "vendor": "Thistledown Appliances",
        "invoice_number": "<invoice_number|91536|!67280>", "invoice_date": "2026-12-28",
        "item": "front-load washer", "invoice_total": 1012.80, "received_via": "mobile app"}
      prose: |
        CL-439775 - insd replaced the washer, sent pic of Thistledown Appliances inv 91536. Total
        <amount|$1,012.80|!$960.00>, already paid by card. Pls reimburse.
      tool: reimburse_replacement
      args:
        claim_number: CL-439775
        vendor: Thistledown Appliances
        invoice_number: "91536"
        amount: 1012.80
      wrong: {json: {invoice_number: "67280"}, prose: {amount: 960.00}}

    - file: burst_pipe.wav
      agent: john
      stereo: true
      call: |
        Stonemere Mutual claims. Your name and policy number, please?
        It's Helen. Policy eight two six four one nine.
        Thanks, Helen. What happened?
        A pipe burst under the kitchen sink, and the floor is ruined.
        When was that?
        January second. No, sorry, it was the Sunday, January third. We've shut the water off.
        Okay. An adjuster will call you within two days.
      json: >-
        {"intake_id": "FN-60218", "caller": "Helen",
        "policy_number": "<replaced:policy_number|826419|826753>", "loss_date": "2027-01-03",
        "loss_type": "water", "description": "Burst pipe under kitchen sink, floor damaged",
        "queue": "property-2"}
      prose: >-
        Helen, pol 826419, pipe burst under kitchen sink <stale:loss_date|Jan 3|Jan 2>. Floor ruined,
        water is off now. Needs adjuster callback.
      tool: open_claim
      args: {caller: Helen, policy_number: "826419", loss_date: "2027-01-03", loss_type: water}
      wrong: {json: {policy_number: "826753"}, prose: {loss_date: "2027-01-02"}}

    - file: parking_collision.wav
      agent: ljspeech
      stereo: false
      call: |
        Stonemere Mutual, claims line.
        Hi, this is Victor. A van backed into my car in a parking lot, on January fifth.
        Was anyone hurt?
        No. The passenger door is dented, but I can still drive it.
        Good. And your policy number?
        Five seven zero three nine two.
        Thank you. I'll open a claim and text you a link for photos.
      json: >-
        {"intake_id": "FN-60247", "caller": "Victor", "policy_number": "570392",
        "loss_date": "<replaced:loss_date|2027-01-05|2026-12-29>", "loss_type": "collision",
        "damage": "dented passenger door", "injuries": false, "drivable": true, "handler_id": "H-18"}
      prose: >-
        <replaced:caller|Victor|Simon> called, policy 570392, van backed into his car in a parking
        lot 1/5. passenger door dented, drivable, no injuries. send photo link
      tool: open_claim
      args: {caller: Victor, policy_number: "570392", loss_date: "2027-01-05", loss_type: collision}
      wrong: {json: {loss_date: "2026-12-29"}, prose: {caller: Simon}}
