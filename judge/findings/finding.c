#include "judge/findings/finding.h"

void fb_keep_finding(fb_findings *findings, fb_finding finding)
{
    const char **texts[] = {&finding.check,   &finding.detail, &finding.reason,  &finding.remedy,
                            &finding.command, &finding.rules,  &finding.attempts};
    finding.reason = finding.reason ? finding.reason : finding.detail;
    finding.remedy = finding.severity == FB_SOUND ? NULL : finding.remedy;
    for (size_t i = 0; i < FB_COUNT(texts); i++)
        *texts[i] = fb_intern(&findings->store, *texts[i] ? *texts[i] : "");
    FB_PUSH(findings->items, findings->count, finding);
}

void fb_add_finding(fb_findings *findings, const char *check, fb_level severity, const char *remedy,
                    const char *format, ...)
{
    FB_FORMATTED(detail, format);
    fb_keep_finding(findings, (fb_finding){check, detail, severity, .remedy = remedy});
}

size_t fb_count_findings(const fb_findings *findings, fb_level severity)
{
    size_t count = 0;
    FB_FOR_FINDINGS (finding, findings)
        count += finding->severity == severity;
    return count;
}

void fb_findings_free(fb_findings *findings)
{
    free(findings->items);
    fb_store_free(&findings->store);
}

fb_choice fb_severity_name(fb_level severity)
{
    return fb_choice_name(FB_CHOICES(FB_SEVERITIES), (int)severity);
}

json_t *fb_finding_json(const fb_finding *finding)
{
    json_t *object = json_pack("{so,ss,so}", "check", fb_json_string(finding->check), "level",
                               fb_severity_name(finding->severity).text, "detail",
                               fb_json_string(finding->detail));
    fb_json_put(object, "remedy", finding->remedy);
    fb_json_put(object, "command", finding->command);
    fb_json_put(object, "unit", finding->unit);
    fb_json_put_real(object, "value", finding->unit ? finding->figure : NAN);
    fb_json_put_real(object, "limit", finding->unit ? finding->limit : NAN);
    return object;
}

json_t *fb_findings_json(const fb_findings *findings)
{
    json_t *all = json_array();
    FB_FOR_FINDINGS (finding, findings)
        json_array_append_new(all, fb_finding_json(finding));
    return all;
}
