"""What recall knows of English and French: the words that name no subject, and irregular forms.

Every word is folded. The index depends on the first two sets and on the irregular forms.
"""

from filrouge.folding import fold


def _set(words: str) -> frozenset[str]:
    return frozenset(fold(words).split())


ENGLISH_GRAMMAR = _set(
    "a about after again all also am an and any anything are aren as at be because been before"
    " being both but by can could couldn d did didn do does doesn doing don done during each else"
    " ever for from had has hasn have haven having he her here hers herself him himself his how i"
    " if in into is isn it its just ll m many me might more most much must my myself no not of off"
    " on or other our ours out over re s shall she should so some something such t than that the"
    " their them themselves then there these they this those to too up us ve very was wasn we"
    " were what when where which while who whom whose why will with would wouldn you your yours"
    " yourself"
)
FRENCH_GRAMMAR = _set(
    "a ai alors as au aussi aux avais avait avec avez avoir avons c ça ce cela celle celui ces cet"
    " cette chez combien comme comment d dans de déjà des donc dont du elle elles en encore es est"
    " et étais était étaient êtes être il ils j je l la le les leur leurs lui m ma mais me mes moi"
    " mon n ne nos notre nous on ont ou par pas peu peut peux plus pour pourquoi pourrais pouvez"
    " qu quand que quel quelle quelles quels qui quoi s sa se sera ses si son sont suis sur t ta"
    " te tes toi ton tous tout toute très tu un une vos votre vous y"
)
# Asking someone to remember says nothing of what.
ASKING = _set(
    "please remember remind recall say said tell told mention mentioned talk talked discuss"
    " discussed earlier previously"
    " dire dis dit parlé parler rappelle rappeler rappelles rappelez souviens souvenez stp svp"
)
# As a message's first word, these say what to do, and not with what.
ORDERS = _set(
    "calculate convert describe explain find fix give list show suggest summarise summarize"
    " tell translate write"
    " calcule calculez convertis corrige décris donne donnez écris explique expliquez montre"
    " montrez propose proposez raconte racontez résume résumez"
    " traduis traduisez trouve"
)
FIRST_PERSON = _set("i we j je nous")
# Signs that a message is about the user, or about what happened.
PERSONAL = ASKING | _set("did mine my our ours was were avais était ma mes mon nos notre")
COURTESIES = _set("bonjour bonsoir hello hey hi merci ok okay salut sorry thank thanks")
# A message that has only these needs no memory.
SMALL_TALK = _set(
    "afternoon agreed ah ahead alright amazing appreciate appreciated awesome brilliant bye carry"
    " cheers clear continue cool course day evening exactly excellent fantastic fine funny go going"
    " good goodbye got great haha hello help helpful helps hey hi hmm indeed interesting k later"
    " lol lot lovely make makes mind morning never next nice night nope now oh ok okay perfect"
    " problem really right see sense soon sorry sounds sure thank thanks thx today tomorrow try"
    " understand understood welcome well wonderful worries wow yeah yep yes"
    " accord aide allez beaucoup bien bientôt bon bonjour bonne bonsoir bravo compris continuez"
    " coucou demain désolé désolée entendu exactement génial gentil infiniment journée marche merci"
    " mille nickel non noté nuit ouais oui pardon parfait plaît revoir rien salut soirée super top"
    " va vas voilà"
    " danke gracias grazie hallo hola obrigado спасибо привет"
    " ありがとう ありがとうございます こんにちは はい 谢谢 谢谢你 謝謝 你好 好的 再见"
    " 감사합니다 안녕하세요"
    " ขอบคุณ ขอบคุณครับ ขอบคุณค่ะ"
)
MONTHS = {
    name: number
    for names in (
        "january february march april may june july august september october november december",
        "janvier fevrier mars avril mai juin juillet aout septembre octobre novembre decembre",
    )
    for number, name in enumerate(names.split(), 1)
}
# A stemmer only removes endings.
IRREGULAR = {
    form: forms.split()[0]
    for forms in (  # noqa: SIM905, a list would take a line for each
        "become became,begin began begun,break broke broken,bring brought,build built,buy bought,"
        "catch caught,child children,choose chose chosen,come came,draw drew drawn,"
        "drink drank drunk,drive drove driven,eat ate eaten,fall fell fallen,feed fed,feel felt,"
        "fight fought,find found,fly flew flown,foot feet,forget forgot forgotten,get got gotten,"
        "give gave given,go went gone goes,grow grew grown,hear heard,hide hid hidden,hold held,"
        "keep kept,know knew known,learn learnt,leave left,lend lent,lose lost,make made,man men,"
        "mean meant,meet met,mouse mice,pay paid,ride rode ridden,run ran,see saw seen,sell sold,"
        "send sent,shoot shot,sing sang sung,sit sat,sleep slept,speak spoke spoken,spend spent,"
        "steal stole stolen,swim swam,take took taken,teach taught,think thought,"
        "throw threw thrown,tooth teeth,wake woke,wear wore worn,win won,woman women,"
        "write wrote written"
    ).split(",")
    for form in forms.split()[1:]
}
