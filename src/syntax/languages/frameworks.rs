//! What the common frameworks of each language call by name.

use crate::syntax::conventions::Convention;
use crate::syntax::conventions::Place::{Mention, Parent, Path, TopLevel};

pub(super) const PHP: &[Convention] = &[
    // Laravel and Livewire.
    Convention(
        Parent("*Request"),
        "rules authorize messages attributes after withValidator validationData \
         prepareForValidation passedValidation",
    ),
    Convention(Parent("*Migration"), "up down getDescription"),
    Convention(Parent("*Seeder"), "run"),
    Convention(Parent("Factory"), "definition configure"),
    Convention(Parent("*ServiceProvider"), "register boot provides"),
    Convention(Parent("*Command"), "handle configure execute"),
    Convention(Parent("ShouldQueue"), "handle failed middleware backoff retryUntil uniqueId"),
    Convention(Parent("Mailable"), "build envelope content attachments headers"),
    Convention(Parent("Notification"), "via toMail toArray toDatabase toBroadcast toSlack"),
    Convention(Parent("JsonResource ResourceCollection"), "toArray with withResponse"),
    Convention(Parent("ShouldBroadcast*"), "broadcastOn broadcastAs broadcastWith broadcastWhen"),
    Convention(Parent("*Rule"), "validate passes message"),
    Convention(Parent("Casts*"), "get set"),
    Convention(Parent("Scope"), "apply"),
    Convention(Parent("Model Authenticatable"), "boot booted casts getRouteKeyName"),
    Convention(Parent("Component"), "render mount boot rules shouldRender updated* updating*"),
    Convention(Parent("ExceptionHandler"), "register report render"),
    Convention(Parent("HasMiddleware"), "middleware"),
    Convention(Path("Middleware Listeners Jobs"), "handle terminate"),
    Convention(Mention("Closure $next"), "handle terminate"),
    Convention(Path("Policies"), "before viewAny view create update delete restore forceDelete"),
    Convention(
        Path("Observers"),
        "creating created updating updated saving saved deleting deleted restored forceDeleted",
    ),
    // Symfony, Twig and Doctrine.
    Convention(Parent("AbstractType"), "buildForm buildView configureOptions getBlockPrefix"),
    Convention(Parent("EventSubscriberInterface"), "getSubscribedEvents"),
    Convention(Parent("AbstractExtension"), "getFilters getFunctions getTests"),
    Convention(Parent("Fixture"), "load getDependencies"),
    // WordPress.
    Convention(Parent("WP_Widget"), "widget form update"),
    Convention(Parent("Walker*"), "start_lvl end_lvl start_el end_el"),
];

/// Django and its REST framework, then Alembic and pytest.
pub(super) const PYTHON: &[Convention] = &[
    Convention(Mention("django"), "Command Migration"),
    Convention(Parent("*Model *Form *Serializer *Admin *FilterSet Abstract*"), "Meta Media"),
    Convention(Parent("*Model Abstract*"), "save delete clean get_absolute_url natural_key"),
    Convention(Parent("*Manager"), "get_queryset get_by_natural_key"),
    Convention(Parent("*Command"), "handle add_arguments"),
    Convention(Parent("AppConfig"), "ready"),
    Convention(Parent("*Form"), "clean clean_* save"),
    Convention(
        Parent("*View *ViewSet"),
        "get post put patch delete head options dispatch setup get_queryset get_object \
         get_context_data get_success_url get_template_names get_initial get_form get_form_class \
         get_form_kwargs form_valid form_invalid test_func list create retrieve update \
         partial_update destroy perform_create perform_update perform_destroy get_permissions \
         get_serializer_class get_serializer_context",
    ),
    Convention(
        Parent("*Serializer"),
        "validate validate_* create update to_representation to_internal_value",
    ),
    Convention(Parent("*Permission"), "has_permission has_object_permission"),
    Convention(
        Parent("*Admin *Inline"),
        "get_queryset get_form get_urls get_readonly_fields save_model has_add_permission \
         has_change_permission has_delete_permission has_view_permission",
    ),
    Convention(
        Mention("Middleware"),
        "process_request process_response process_view process_exception",
    ),
    Convention(Mention("down_revision"), "upgrade downgrade"),
    Convention(TopLevel, "pytest_*"),
];

/// What React Router and Remix take from a route's module.
const ROUTE_EXPORTS: &str = "loader action clientLoader clientAction meta links headers \
    shouldRevalidate ErrorBoundary HydrateFallback";

pub(super) const SCRIPT: &[Convention] = &[
    // These mean nothing else, wherever they stand.
    Convention(
        TopLevel,
        "GET HEAD POST PUT PATCH DELETE OPTIONS getServerSideProps getStaticProps getStaticPaths \
         generateMetadata generateViewport generateStaticParams generateSitemaps",
    ),
    // SvelteKit.
    Convention(Path("+page* +layout* +server.*"), "load entries fallback"),
    Convention(Mention("./$types"), "load entries fallback"),
    Convention(Path("hooks.*"), "handle handleError handleFetch handleValidationError reroute"),
    Convention(Path("hooks.server.* hooks.client.*"), "init"),
    Convention(Path("params"), "match"),
    // Next.js.
    Convention(
        Path("page.* layout.* loading.* not-found.* global-error.* _app.* _document.*"),
        "default",
    ),
    Convention(Path("middleware.* proxy.*"), "middleware proxy"),
    Convention(Path("instrumentation.*"), "register onRequestError"),
    // Remix and React Router.
    Convention(Path("routes root.*"), ROUTE_EXPORTS),
    Convention(Mention("@remix-run/"), ROUTE_EXPORTS),
    Convention(Mention("react-router"), ROUTE_EXPORTS),
    // React, Angular and NestJS.
    Convention(Parent("*Component"), "getDerivedStateFrom* getSnapshotBeforeUpdate"),
    Convention(Parent("PipeTransform"), "transform"),
    Convention(Parent("CanActivate"), "canActivate"),
    Convention(Parent("*Interceptor"), "intercept"),
    Convention(Parent("NestMiddleware"), "use"),
    Convention(Parent("OnModule* OnApplication*"), "onModule* onApplication*"),
];

/// Rails and Sidekiq.
pub(super) const RUBY: &[Convention] = &[
    Convention(Parent("Migration"), "change up down"),
    Convention(Parent("*Job *Worker"), "perform"),
    Convention(Parent("*Validator"), "validate validate_each"),
    Convention(Parent("*Channel"), "subscribed unsubscribed"),
];

/// Unity calls these whether they are public or not.
pub(super) const CSHARP: &[Convention] = &[Convention(
    Parent("*Behaviour ScriptableObject"),
    "Awake Start Update FixedUpdate LateUpdate Reset OnEnable OnDisable OnDestroy OnValidate OnGUI \
     OnTrigger* OnCollision* OnMouse* OnApplication* OnDrawGizmos*",
)];
