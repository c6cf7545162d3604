# Model-written wordings for reword.py. None of them is in training/.
# A pair is a question that only the context can answer, its note and, optionally, its own choices.
photo-presence:
  questions:
    - "{bare}?"
    - "Have a look and let me know if {subject} turns up anywhere."
    - "I'm moderating this upload. Does it feature {subject}?"
    - "Determine whether the scene includes {subject}."
    - "Our surveyor sent this in; has she got {subject} in shot?"
    - "can u spot {subject}"
    - "Does {subject} show up here?"
  "yes":
    - "Auto-tagger output lists {subject} with high confidence."
    - "I was there and definitely saw {subject}."
    - "Seller's description: includes {subject}."
    - "You can clearly make out {subject} in this one."
  "no":
    - "The moderator found no trace of {subject}."
    - "I was there and I did not see {subject}."
    - "{bare}: absent"
    - "This shot was taken without {subject} in it."
photo-count:
  questions:
    - "{bare} count?"
    - "Count every {bare} in view."
    - "For the inventory, how many {bare} items can you make out?"
    - "Tell me the number of times a {bare} appears."
    - "How many {bare}s did the photographer get in the frame?"
  notes:
    - "The auditor tallied {claim} {bare}(s) here."
    - "qty {bare} = {claim}"
    - "According to the uploader, the number of {bare}s is {claim}."
    - "We expected a different figure but found {claim} {bare}s in this picture."
photo-object:
  questions:
    - "Which of the options did the camera capture?"
    - "Tag this upload."
    - "I'm sorting lost-and-found pictures. What am I looking at?"
    - "Choose the label that matches something in the scene."
    - "what's pictured"
    - "One of these is in the shot. Which?"
  notes:
    - "Filename: {claim}_final.jpg, tagged {claim}."
    - "The uploader swears it's a {claim}."
    - "Our previous classifier labelled this one {claim}."
    - "Pictured: {claim}."
photo-lookalike:
  pairs:
    - ["What is the shopper saving up for?", "The shopper is saving up for a {claim}."]
    - ["Which thing was stolen from the lock-up in April?", "In April a {claim} was stolen from the lock-up."]
    - ["What should tomorrow's shoot feature?", "Tomorrow's shoot should feature a {claim}."]
    - ["Name the prize in the staff raffle.", "The staff raffle prize is a {claim}."]
    - ["Which item does the policy exclude?", "The policy excludes any {claim}."]
    - ["What did the photographer forget at home?", "The photographer forgot the {claim} at home."]
    - ["Which object is on the other memory card?", "The other memory card holds a {claim}."]
    - ["What has the buyer been offered in compensation?", "As compensation the buyer was offered a {claim}."]
photo-record: &records
  pairs:
    - ["Which courier is collecting?", "Collection is by {claim}.", Northline, Swift, Parcelco]
    - ["Give the escalation tier.", "Escalation tier: {claim}.", bronze, silver, gold]
    - ["When does cover lapse?", "Cover lapses in {claim}.", January, June, October]
    - ["Has legal cleared this for publication?", "Cleared by legal for publication: {claim}.", "yes", "no"]
    - ["How many reminders have gone out?", "So far {claim} reminders have gone out.", "1", "2", "3"]
    - ["Which language is the contract in?", "The contract is in {claim}.", French, German, Dutch]
speech-record: *records
sound-record: *records
speech-order:
  questions:
    - "{subject}?"
    - "Write down the {subject} for the barista."
    - "The drive-through mic caught this. What {subject} is this person after?"
    - "Before we make it, which {subject} should it be?"
    - "Pull the {subject} out of this voice note."
  notes:
    - "Kiosk receipt reads {claim}."
    - "The cashier is sure they said {claim}."
    - "order.{subject} = {claim}"
    - "They went with {claim}, apparently."
speech-lookalike:
  pairs:
    - ["What did this person have at the airport branch?", "At the airport branch this person had {claim}."]
    - ["Which option is stored as their default?", "Their stored default is {claim}."]
    - ["What was the customer ahead of them served?", "The customer ahead was served {claim}."]
    - ["Which one is half price on Fridays?", "On Fridays {claim} is half price."]
    - ["Name what they sent back in the summer.", "In the summer they sent back {claim}."]
sound-presence:
  questions:
    - "Does this sample include {subject}?"
    - "Let me know if you catch {subject}."
    - "A resident sent us this. Can {subject} be made out?"
    - "{bare} audible?"
  "yes":
    - "The warden distinctly heard {subject}."
    - "Acoustic tag: {subject}."
  "no":
    - "The warden did not hear {subject}."
    - "There is no trace of {subject} on this sample."
sound-kind:
  questions:
    - "Put a name to this noise."
    - "A resident sent us this. What are they hearing?"
    - "source of sound?"
    - "Which option matches the audio?"
  notes:
    - "The warden is certain it's {claim}."
    - "Acoustic tag: {claim}."
sound-lookalike:
  pairs:
    - ["Which sound helps the resident fall asleep?", "The resident falls asleep to {claim}."]
    - ["What will the next sample be?", "The next sample will be {claim}."]
    - ["Which noise does the by-law cover?", "The by-law covers {claim}."]
filler:
  - Thanks for getting back to us so promptly.
  - The regional office relocated to the harbour district in the autumn.
  - All correspondence should quote the reference at the top of this page.
  - Staff parking is limited to two hours on weekdays.
  - A reminder that timesheets close on the twenty-fifth.
  - The maintenance window has been moved to Sunday morning.
  - Our records show no outstanding balance.
  - Please do not reply to this automated message.
  - The quarterly review covered recruitment, training and the new rota.
  - One colleague is on leave until further notice.
  - Attachments larger than ten megabytes are compressed on upload.
  - The supplier has confirmed next month's delivery slots.
  - Feedback from the pilot was broadly positive.
  - Visitors must sign in at reception and wear a lanyard.
  - The archive migration is about three quarters complete.
  - We apologise for the delay in handling this request.
  - Prices exclude tax unless stated otherwise.
  - The helpline is staffed from eight until six.
  - A copy of this thread was sent to the account manager.
  - Minutes of the last meeting were approved without changes.
  - The heating will be serviced before winter.
  - Data is processed in line with our privacy notice.
  - There were four applicants for the vacant post.
  - Nothing further is needed from you at this stage.
  - The survey closes at the end of the week.
  - Version control for templates has now been switched on.
  - Travel must be booked through the approved agency.
  - The printer on the second floor has been replaced.
