from reach.assessments.models import Assessment

save_assessment = Assessment.save_revision
