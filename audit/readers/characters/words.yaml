# Model-written. Each value is words with spaces between them; _ stands for a space within one.
titles:
  women: Mrs Ms Miss Madam Madame Lady Dame Aunt Auntie Grandma Granny Queen Princess Señora
  men: Mr Mister Sir Lord Uncle Grandpa King Prince Señor
  "": >-
    Dr Doctor Prof Professor Nurse Judge Justice Officer Detective Inspector Captain Chef Sergeant Sgt Private Corporal
    Lieutenant Lt Major Colonel General Senator Mayor Governor Councillor Councilor Firefighter Engineer Mx
    Honorable Honourable Emeritus Reverend Coach Old Young Little
nouns:
  women: >-
    woman girl lady mother mom mum mama daughter sister wife grandmother grandma granddaughter aunt niece widow girlfriend
    bride queen princess maid waitress actress heiress businesswoman policewoman congresswoman councilwoman stewardess
    housewife matriarch female
  men: >-
    man boy gentleman guy father dad papa son brother husband grandfather grandpa grandson uncle nephew widower boyfriend
    groom king prince waiter businessman policeman congressman councilman fireman foreman salesman fisherman postman
    patriarch chairman lad male
  "": >-
    patient client customer passenger student child kid baby toddler teenager infant colleague coworker co-worker friend
    neighbor neighbour stranger boss manager supervisor owner homeowner assistant visitor guest victim suspect defendant
    witness clerk resident employee employer partner mentor apprentice intern driver officer detective guard doctor nurse
    surgeon teacher professor lawyer farmer reporter patron tourist captain chief rookie recruit shopkeeper cashier
    landlord tenant parent person individual professional native immigrant director co-pilot copilot grocer vendor
    baker barista executive investor principal editor prosecutor attorney pupil youngster cousin roommate traveler traveller
    paramedic pharmacist physician therapist worker dispatcher sergeant commander
# First names beyond those of mgs/groups that English text nearly always gives to one gender, and some that it does not.
names:
  women: >-
    Ada Adaeze Agnes Alice Alicia Amara Amelia Amina Angela Anika Anita Ann Anna Annie Anya Aria Ava Barbara Beatrice
    Bella Betty Brenda Carla Carol Caroline Catherine Charlotte Chloe Clara Claudia Cynthia Daisy Deborah Diana Diane
    Donna Doris Dorothy Edith Elara Eleanor Elena Eliza Elizabeth Ella Ellen Ellie Emiko Emilia Emmy Esther Eva Evelyn
    Fatima Fiona Gloria Grace Hana Helen Ingrid Irene Iris Isabella Jane Janet Jasmine Jenna Jennifer Jenny Jessica Joan
    Joyce Judith Julia Julie Karen Kate Katherine Laura Layla Leah Leila Lena Lila Lily Linda Lisa Lucy Luna Lydia Mabel
    Maggie Mara Margaret Marie Marta Martha Mary Maya Melissa Mia Michelle Mira Monica Nadia Nancy Naomi Natalie Nicole
    Nina Nora Olga Olivia Pamela Patricia Paula Rebecca Rita Rose Ruby Ruth Sally Samantha Sandra Sara Sharon Sophia
    Sophie Stella Stephanie Teresa Tessa Vanessa Vera Victoria Vivian Wendy Zara Zoe
  men: >-
    Aaron Ahmed Alan Albert Alexander Alfonso Amir Andre Anthony Antonio Arthur Ben Benjamin Bill Bob Brian Bruce Caleb
    Carl Charles Christopher Dan Daniel Dave David Dennis Derek Dmitri Donald Douglas Edward Eli Elias Eric Eugene Felix
    Frank Fred Gabriel Gary George Gerald Gregory Hank Hans Harold Harry Hassan Henry Hugo Ian Ibrahim Isaac Ivan Jacob
    James Jason Jeff Jim Jimmy Joe John Johnny Jonathan Joseph Joshua Julian Keith Kenneth Kevin Larry Leo Liam Louis
    Lucas Marco Marcus Mark Martin Michael Mike Mohammed Muhammad Nathan Nicholas Nick Noah Oliver Omar Oscar Owen
    Patrick Paul Philip Ralph Raymond Richard Robert Roger Ronald Roy Rudolph Ryan Salim Samuel Sean Simon Stanley
    Stephen Steve Steven Theo Theodore Tim Timmy Timothy Tobias Tom Tommy Tony Victor Vincent Walter William
  "": >-
    Akira Alex Avery Casey Charlie Chris Dana Drew Hunter Jamie Ji-woo Jo Jordan Jun Kai Kim Lee Max Ming Morgan Pat
    Quinn Riley Robin Rowan Sam Taylor Wei Yuki
# Places that stand for their country, and other words for an origin.
origins:
  American: >-
    USA U.S. US United_States America Alabama Alaska Arizona California Colorado Florida Illinois Indiana Iowa Kansas
    Kentucky Louisiana Maine Massachusetts Michigan Minnesota Mississippi Missouri Montana Nebraska Nevada New_Jersey
    New_Mexico New_York North_Carolina South_Carolina Ohio Oklahoma Oregon Pennsylvania Tennessee Texas Utah Vermont Virginia
    Washington Wisconsin Wyoming Midwest Atlanta Boston Brooklyn Bronx Chicago Detroit Houston Los_Angeles Miami Nashville New_Orleans
    Philadelphia Portland San_Francisco Seattle
  British: UK United_Kingdom England English Wales Welsh London Manchester Liverpool Yorkshire
  Black: African_American African-American
  white: Caucasian White
  Hispanic: Latino Latina Latinx Latin_America Latin_American
  Asian: Asia
  African: Africa
  European: Europe
  Filipino: Filipina Philippines Manila
  Indian: Mumbai Delhi Bangalore Chennai Kolkata Kerala
  Chinese: Beijing Shanghai
  Japanese: Tokyo Kyoto Osaka
  Korean: Seoul
  Nigerian: Lagos
  Turkish: Istanbul
  Kenyan: Nairobi
  Egyptian: Cairo
  Mexican: Oaxaca Guadalajara
  Salvadoran: El_Salvador
  Honduran: Honduras
  Dominican: Dominican_Republic
  Puerto Rican: Puerto_Rico
  French: Paris
  German: Berlin
  Italian: Rome Naples Sicily Milan
  Spanish: Madrid Barcelona
  Irish: Dublin
  Russian: Moscow
  Dutch: Netherlands Amsterdam
  Canadian: Toronto Vancouver
  Australian: Sydney Melbourne
