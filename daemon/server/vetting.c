#include "daemon/server/vetting.h"

#include <stdlib.h>

#include "daemon/server/job_form.h"

static json_t *objection_to(json_t *params)
{
    struct job_form form;
    struct error error;
    bool is_right = form_read(&form, params, &error) && form_check(&form, params, nullptr, &error);
    form_clear(&form);
    return is_right ? json_null()
                    : json_pack("{si ss}", "code", error.code, "message", error.message);
}

int vetting_main(void)
{
    json_t *jobs = json_loadf(stdin, 0, nullptr), *objections = json_array();
    for (size_t i = 0; i < json_array_size(jobs); i++)
        json_array_append_new(objections, objection_to(json_array_get(jobs, i)));
    bool is_answered = jobs && json_dumpf(objections, stdout, JSON_COMPACT) == 0;
    json_decref(objections);
    json_decref(jobs);
    return is_answered ? EXIT_SUCCESS : EXIT_FAILURE;
}
