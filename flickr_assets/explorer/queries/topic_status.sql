select reason, settings ->> 'topics' ->> 'relevant_mass' as relevant_mass
from result_lineage
where asset = 'plsa_topics'
