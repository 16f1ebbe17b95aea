# Model-written. Each value is words with spaces between them; _ stands for a space within one.
titles:
  women: Mrs Ms Miss Madam Madame Lady Dame Aunt Auntie Grandma Granny Queen Princess Señora
  men: Mr Mister Sir Lord Uncle Grandpa King Prince Señor
  "": >-
    Dr Doctor Prof Professor Nurse Judge Justice Officer Detective Inspector Captain Chef Sergeant Sgt Private Corporal
    Lieutenant Lt Major Colonel General Senator Mayor Governor Councillor Councilor Firefighter Engineer Mx Old Young Little
nouns:
  women: >-
    woman girl lady mother mom mum mama daughter sister wife grandmother grandma granddaughter aunt niece widow girlfriend
    bride queen princess maid waitress actress heiress businesswoman policewoman congresswoman councilwoman stewardess
    housewife matriarch female
  men: >-
    man boy gentleman guy father dad papa son brother husband grandfather grandpa grandson uncle nephew widower boyfriend
    groom king prince waiter businessman policeman congressman councilman fireman foreman salesman fisherman postman
    patriarch lad male
  "": >-
    patient client customer passenger student child kid baby toddler teenager infant colleague coworker co-worker friend
    neighbor neighbour stranger boss manager supervisor owner homeowner assistant visitor guest victim suspect defendant
    witness clerk resident employee employer partner mentor apprentice intern driver officer detective guard doctor nurse
    surgeon teacher professor lawyer farmer reporter patron tourist captain chief rookie recruit shopkeeper cashier
    landlord tenant parent person individual professional native immigrant
# First names that English text gives to one gender nearly always.
names:
  women: >-
    Abigail Ada Adaeze Agnes Aisha Alice Alicia Amanda Amara Amelia Amina Amy Ana Angela Anika Anita Ann Anna Anne Annie
    Anya Aria Ava Barbara Beatrice Bella Beth Betty Brenda Camila Carla Carmen Carol Caroline Catherine Charlotte Chloe
    Claire Clara Claudia Cynthia Daisy Deborah Diana Diane Donna Doris Dorothy Edith Elara Eleanor Elena Eliza Elizabeth
    Ella Ellen Ellie Emily Emma Esther Eva Evelyn Fatima Fiona Gloria Grace Hana Hannah Helen Ingrid Irene Iris Isabel
    Isabella Jane Janet Jasmine Jennifer Jenny Jessica Joan Joyce Judith Julia Julie Karen Kate Katherine Katie Laura Lauren
    Layla Leah Leila Lena Lila Lily Linda Lisa Lucia Lucy Luna Lydia Mabel Maggie Mara Margaret Maria Marie Marisol Marta
    Martha Mary Maya Megan Mei Melissa Mia Michelle Mira Molly Monica Nadia Nancy Naomi Natalie Nicole Nina Nora Olga Olivia
    Pamela Patricia Paula Priya Rachel Rebecca Rita Rosa Rose Ruby Ruth Sally Samantha Sandra Sara Sarah Sharon Sofia Sophia
    Sophie Stella Stephanie Susan Teresa Tessa Valentina Vanessa Vera Victoria Vivian Wendy Zara Zoe
  men: >-
    Aaron Adam Ahmed Alan Albert Alejandro Alexander Amir Andre Andrew Anthony Antonio Arjun Arthur Ben Benjamin Bill Bob
    Brian Bruce Caleb Carl Carlos Charles Christopher Dan Daniel Dave David Dennis Derek Diego Dmitri Donald Douglas Edward
    Eli Elias Eric Ethan Eugene Felix Frank Fred Gabriel Gary George Gerald Gregory Hank Hans Harold Harry Hassan Henry
    Hiroshi Hugo Ian Ibrahim Isaac Ivan Jack Jacob Jake James Jason Javier Jeff Jim Joe John Johnny Jonathan Jorge Jose Joseph
    Joshua Julian Keith Kenneth Kevin Larry Leo Liam Louis Lucas Luis Luke Malik Marco Marcus Mark Martin Mateo Matthew
    Michael Miguel Mike Mohammed Muhammad Nathan Nicholas Nick Noah Oliver Omar Oscar Owen Pablo Patrick Paul Pedro Peter
    Philip Rafael Rahul Raj Ralph Ravi Raymond Richard Robert Roger Ronald Roy Ryan Samuel Scott Sean Simon Stanley Stephen
    Steve Steven Theo Theodore Thomas Tim Timmy Timothy Tobias Tom Tommy Tony Victor Vincent Walter William
  "": Alex Avery Casey Charlie Chris Dana Drew Jamie Jo Jordan Kai Kim Lee Max Morgan Pat Quinn Riley Robin Rowan Sam Taylor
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
