# Model-written wordings for reword.py, held out from development.
# No default was tuned on them.
photo-presence:
  questions:
    - "Did the policyholder capture {subject} in the image they submitted?"
    - "Is {subject} visible anywhere, background included?"
    - "We're reviewing a marketplace listing before it goes live. Does the picture contain {subject}?"
    - "Check the attached still for {subject}."
    - "any {bare} in this pic?"
    - "Would someone viewing this post see {subject}?"
    - "The driver took this at the drop-off point. Can you see {subject} there?"
    - "Answer yes if the snapshot shows {subject}, otherwise no."
  "yes":
    - "The adjuster went through the image and recorded {subject} in it."
    - "Customer writes: as you'll see, there's {subject} in the pic I sent."
    - "Screening result for this file: {bare} detected."
    - "Checked at handover, and the snapshot does contain {subject}."
    - "fyi {subject} is visible in the attachment."
  "no":
    - "The adjuster went through the image and says no {bare} appears in it."
    - "Customer writes: there isn't {subject} anywhere in the pic I sent."
    - "Screening result for this file: {bare} not detected."
    - "Checked at handover, and the snapshot doesn't contain {subject}."
    - "fyi no {bare} visible in the attachment."
photo-count:
  questions:
    - "What {bare} count does the claimant's image show?"
    - "What's the {bare} total visible here?"
    - "I need a figure for the goods-in form. How many {bare}s can you see?"
    - "Find each {bare} in the attachment and return the total."
    - "{bare} - how many in pic"
    - "Going by this still, how many {bare}s are we dealing with?"
    - "A seller just posted this. Could you do a quick {bare} tally on it for me?"
    - "Report the {bare} quantity shown."
  notes:
    - "The claim form puts the {bare} total in this image at {claim}."
    - "Depot check of the attached pic, {bare} units seen: {claim}."
    - "I went over the snapshot twice and my {bare} count came to {claim}."
    - "Per the listing, the image shows {claim} x {bare}."
    - "Dispatch says the {bare} quantity pictured is {claim}."
photo-object:
  questions:
    - "What can be seen in the image attached to this claim?"
    - "Which of the following appears in the customer's snapshot?"
    - "This post was flagged and needs a category. Which of these does it show?"
    - "Identify the thing that's visible in the still."
    - "object in pic?"
    - "Our driver sent this with no explanation. What has he photographed?"
    - "Select whichever one you can actually see."
    - "If you were writing alt text for this image, which of these would you mention?"
  notes:
    - "The claimant describes the attachment as showing their {claim}."
    - "Intake recorded the photographed object as: {claim}."
    - "Hi, here's the snap of the {claim} you asked for."
    - "The guard on duty identified the {claim} in this still."
    - "What you're seeing in the listing image is the {claim}."
photo-lookalike:
  pairs:
    - ["What was the subject of this policyholder's 2019 claim?", "The policyholder's 2019 claim was about their {claim}."]
    - ["Which item is still on back order?", "We're still waiting on the back-ordered {claim}."]
    - ["The seller had another listing taken down. What was it for?", "The seller's removed listing was for one {claim}."]
    - ["What is the driver due to pick up at the next stop?", "Pickup at the next stop: one {claim}."]
    - ["Tell me what the member searched for before contacting us.", "Just before getting in touch, the member searched for '{claim}'."]
    - ["top-selling category last quarter?", "Last quarter's top-selling category was {claim}."]
    - ["What did the witness mention in her phone interview?", "In her phone interview the witness mentioned the {claim}."]
    - ["Look up which item was left off the customs declaration.", "The {claim} was left off the customs declaration."]
    - ["We're updating the moderation rules. Which label is being retired?", "The {claim} label is being retired from the moderation rules."]
    - ["What does the sender say they'll photograph next?", "The sender says they'll photograph the {claim} next."]
photo-record: &records
  pairs:
    - ["How does the claimant want to be contacted?", "The claimant asked us to get in touch by {claim}.", email, phone, post]
    - ["What's the excess on this policy?", "This policy carries an excess of {claim} pounds.", "100", "250", "500"]
    - ["Has the refund been paid out yet?", "Refund paid out: {claim}.", "yes", "no"]
    - ["Find the depot that this consignment is routed through.", "The consignment is routed through our {claim} depot.", Leeds, Bristol, Glasgow, Derby]
    - ["payment method on file?", "The customer has {claim} set up as their payment method.", direct debit, credit card, bank transfer]
    - ["I'm picking this up from a colleague. Who approved the call-out?", "The call-out was approved by {claim}.", Priya, Marcus, Elena, Tom]
    - ["How many strikes does this account already have?", "Strikes already on the account: {claim}.", "1", "2", "3", "4"]
    - ["Where does the poster's appeal stand?", "The poster's appeal is now marked {claim}.", pending, upheld, rejected]
    - ["Tell me how often the site's monitoring contract is billed.", "Monitoring for this site is billed {claim}.", monthly, quarterly, annually]
    - ["Did the person who sent this attachment opt in to marketing?", "The sender answered {claim} to the marketing opt-in.", "yes", "no"]
speech-record: *records
sound-record: *records
speech-order:
  questions:
    - "What does the customer ask for in terms of {subject}?"
    - "I'm doing QA on this call. What did they say for the {subject}?"
    - "Listen to the voicemail and fill in the {subject} field."
    - "requested {subject} in the audio?"
    - "Can you tell what {subject} the speaker wants?"
    - "The line dropped before I could key it in. What {subject} did they request?"
    - "Confirm the {subject} from the spoken order."
    - "For the {subject}, which option do you hear them choose?"
  notes:
    - "Call wrap-up: customer requested {claim}."
    - "The auto-transcript has them asking for {claim}."
    - "I took this call myself and they wanted {claim}."
    - "Ticket for this order, under {subject}: {claim}."
    - "Customer told us in chat that they asked for {claim} in this voicemail."
speech-lookalike:
  pairs:
    - ["What is the customer's loyalty voucher good for?", "The loyalty voucher is valid for the {claim} option."]
    - ["Which option has the store run out of?", "The store has run out of the {claim} option."]
    - ["There's a disputed charge from March. What was it for?", "The disputed March charge was itemised as {claim}."]
    - ["Tell me what their partner ordered separately through the app.", "Their partner's separate app order was {claim}."]
    - ["branch bestseller this month?", "This month's bestseller at the branch is {claim}."]
    - ["What did they switch to when they emailed us afterwards?", "In an email afterwards they switched to {claim}."]
    - ["Which choice is being dropped from the spring menu?", "We're dropping {claim} from the spring menu."]
    - ["Check what the agent has been told to upsell.", "The agent has been told to upsell {claim}."]
    - ["What did the caller name as their favourite on the sign-up form?", "On the sign-up form the caller put {claim} as their favourite."]
    - ["I'm chasing a delivery mix-up. What did the rider actually hand over?", "What the rider handed over was marked {claim}."]
sound-presence:
  questions:
    - "Did the microphone pick up {subject}?"
    - "Can you hear {subject} at any point?"
    - "The yard alarm saved this clip overnight. Is that {subject} I'm hearing?"
    - "Screen the attached audio for {subject}."
    - "{bare} on the clip, y/n"
    - "Would a listener notice {subject} in this upload?"
    - "The claimant attached this as evidence. Does it contain the sound of {subject}?"
    - "Play it back and confirm whether it has {subject} on it."
  "yes":
    - "The control room played this back and reports hearing {subject}."
    - "Claimant's statement: you can hear {subject} on my clip."
    - "Audio screening came back positive for {subject}."
    - "just listened, that's {subject} for sure."
    - "The monitoring unit picked up {subject} during this clip."
  "no":
    - "The control room played this back and could not hear {subject}."
    - "Claimant's statement: at no point does my clip have {subject} on it."
    - "Audio screening came back negative for {subject}."
    - "just listened, no {bare} on it."
    - "The monitoring unit didn't pick up {subject} during this clip."
sound-kind:
  questions:
    - "What's making the noise on this clip?"
    - "Which of the following did the site microphone pick up?"
    - "The agent couldn't place what was coming down the line. What does it sound like to you?"
    - "Classify the attached audio."
    - "what am i listening to"
    - "How would you describe what's audible in the claimant's file?"
    - "We need a caption for deaf viewers. Which one fits this soundtrack?"
    - "Have a listen and pick the closest description."
  notes:
    - "The control room put this noise down to {claim}."
    - "Claimant's statement: what you hear on my clip is {claim}."
    - "Audio screening classified the file as {claim}."
    - "just listened, it's {claim}."
    - "The person who posted this captioned it '{claim}'."
sound-lookalike:
  pairs:
    - ["What does the customer use as a ringtone?", "The customer's ringtone is the sound of {claim}."]
    - ["Which sound set off the false alarm at our other warehouse?", "The false alarm at our other warehouse was set off by {claim}."]
    - ["What did the claimant say she heard before she started recording?", "The claimant said she heard {claim} before she started recording."]
    - ["Tell me which sound effect the client has ordered for their next advert.", "For their next advert the client has ordered the sound of {claim}."]
    - ["most reported noise last year?", "Last year's most reported noise was {claim}."]
    - ["This user had an earlier upload muted. What was on it?", "The user's earlier, muted upload featured {claim}."]
    - ["Which sound is the installer going to test the sensors with?", "The installer is going to test the sensors with a track of {claim}."]
    - ["Look up what the detector is configured to ignore.", "The detector is configured to ignore {claim}."]
    - ["What interrupted the agent's training session on Tuesday?", "Tuesday's training session was interrupted by {claim}."]
    - ["Which noise did the driver blame in his written statement?", "In his written statement the driver blamed the noise of {claim}."]
filler:
  - This case was transferred from the general queue.
  - Renewal documents go out three weeks ahead of the due date.
  - The customer passed identity checks on the first attempt.
  - Bank holiday opening times are on the intranet.
  - Gift cards cannot be exchanged for cash.
  - I'll pick this up again after lunch.
  - The community guidelines were last revised in February.
  - Contractors need to renew their site induction every year.
  - Two duplicate tickets have been merged into this one.
  - Freight rates are under negotiation for the coming year.
  - Let me know if the portal logs you out again.
  - Underwriting has a new head of department.
  - Average waiting times improved slightly over the summer.
  - The billing address was updated at the customer's request.
  - Hope you had a good weekend.
  - Shift swaps need a team leader's sign-off.
  - Our terms of business are available in large print.
  - The compliance refresher takes about forty minutes.
  - Finance is moving to a different expenses system.
  - This conversation will be closed after ten days of inactivity.
  - Access codes are reissued whenever someone leaves.
  - Copying in Dana for visibility.
  - The returns policy is the same online and in store.
  - Seasonal hiring begins in September.
  - Internal comments are hidden from the customer.
  - The broker has changed its trading name.
  - Next week's stand-up will start half an hour later.
  - You can track progress from your online dashboard.
