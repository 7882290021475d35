import contextmode.models.fields
import contextmode.models.rule_checks
import django.core.validators
import django.db.models.deletion
import django.db.models.expressions
import django.utils.timezone
import simple_history.models
import uuid
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):

    initial = True

    dependencies = [
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name='InstalledDefault',
            fields=[
                ('key', models.CharField(max_length=200, primary_key=True, serialize=False)),
                ('values', models.JSONField()),
            ],
        ),
        migrations.CreateModel(
            name='Message',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('seq', models.PositiveIntegerField()),
                ('turn', models.PositiveIntegerField()),
                ('source', models.CharField(choices=[('customer', 'Customer'), ('bot', 'Bot'), ('staff', 'Staff'), ('system', 'Notice')], max_length=10)),
                ('text', models.TextField(blank=True)),
                ('agent', models.CharField(blank=True, max_length=50)),
                ('key', models.CharField(blank=True, max_length=255)),
                ('created_at', models.DateTimeField(default=django.utils.timezone.now)),
            ],
            options={
                'verbose_name': 'message',
                'verbose_name_plural': 'messages',
                'ordering': ['seq'],
            },
        ),
        migrations.CreateModel(
            name='Revision',
            fields=[
                ('name', models.CharField(max_length=50, primary_key=True, serialize=False)),
                ('token', models.UUIDField()),
            ],
        ),
        migrations.CreateModel(
            name='Slot',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('name', models.SlugField(unique=True, verbose_name='name')),
                ('label', models.CharField(max_length=50, validators=[contextmode.models.rule_checks.validate_line], verbose_name='label')),
                ('label_zh', models.CharField(blank=True, max_length=50, validators=[contextmode.models.rule_checks.validate_line], verbose_name='label in Chinese')),
                ('description', models.TextField(blank=True, validators=[django.core.validators.MaxLengthValidator(500), contextmode.models.rule_checks.validate_text], verbose_name='description')),
                ('cues', models.JSONField(blank=True, default=list, validators=[contextmode.models.rule_checks.validate_words], verbose_name='words that name it')),
                ('topics', models.JSONField(blank=True, default=list, validators=[contextmode.models.rule_checks.validate_words], verbose_name='words of related matters')),
                ('value_labels', contextmode.models.fields.OrderedJSONField(blank=True, default=dict, validators=[contextmode.models.rule_checks.validate_value_labels], verbose_name='labels of its values')),
                ('always', models.BooleanField(default=False, verbose_name='always sent')),
                ('several', models.BooleanField(default=False, verbose_name='holds several values')),
                ('lifetime', models.CharField(choices=[('turn', 'One turn'), ('conversation', 'The conversation'), ('customer', 'The customer, across conversations')], default='conversation', max_length=20, verbose_name='lasts for')),
                ('confirm_changes', models.BooleanField(default=False, verbose_name='confirm a change')),
            ],
            options={
                'verbose_name': 'slot',
                'verbose_name_plural': 'slots',
                'ordering': ['id'],
            },
        ),
        migrations.CreateModel(
            name='HistoricalSlot',
            fields=[
                ('id', models.BigIntegerField(auto_created=True, blank=True, db_index=True, verbose_name='ID')),
                ('name', models.SlugField(verbose_name='name')),
                ('label', models.CharField(max_length=50, validators=[contextmode.models.rule_checks.validate_line], verbose_name='label')),
                ('label_zh', models.CharField(blank=True, max_length=50, validators=[contextmode.models.rule_checks.validate_line], verbose_name='label in Chinese')),
                ('description', models.TextField(blank=True, validators=[django.core.validators.MaxLengthValidator(500), contextmode.models.rule_checks.validate_text], verbose_name='description')),
                ('cues', models.JSONField(blank=True, default=list, validators=[contextmode.models.rule_checks.validate_words], verbose_name='words that name it')),
                ('topics', models.JSONField(blank=True, default=list, validators=[contextmode.models.rule_checks.validate_words], verbose_name='words of related matters')),
                ('value_labels', contextmode.models.fields.OrderedJSONField(blank=True, default=dict, validators=[contextmode.models.rule_checks.validate_value_labels], verbose_name='labels of its values')),
                ('always', models.BooleanField(default=False, verbose_name='always sent')),
                ('several', models.BooleanField(default=False, verbose_name='holds several values')),
                ('lifetime', models.CharField(choices=[('turn', 'One turn'), ('conversation', 'The conversation'), ('customer', 'The customer, across conversations')], default='conversation', max_length=20, verbose_name='lasts for')),
                ('confirm_changes', models.BooleanField(default=False, verbose_name='confirm a change')),
                ('history_id', models.AutoField(primary_key=True, serialize=False)),
                ('history_date', models.DateTimeField(db_index=True)),
                ('history_change_reason', models.CharField(max_length=100, null=True)),
                ('history_type', models.CharField(choices=[('+', 'Created'), ('~', 'Changed'), ('-', 'Deleted')], max_length=1)),
                ('history_user', models.ForeignKey(null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='+', to=settings.AUTH_USER_MODEL)),
            ],
            options={
                'verbose_name': 'historical slot',
                'verbose_name_plural': 'historical slots',
                'ordering': ('-history_date', '-history_id'),
                'get_latest_by': ('history_date', 'history_id'),
            },
            bases=(simple_history.models.HistoricalChanges, models.Model),
        ),
        migrations.CreateModel(
            name='Conflict',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('text', models.TextField()),
                ('winner_slot', models.CharField(max_length=50)),
                ('winner_rule', models.CharField(db_index=True, max_length=100)),
                ('loser_slot', models.CharField(max_length=50)),
                ('loser_rule', models.CharField(db_index=True, max_length=100)),
                ('loser_value', models.TextField()),
                ('message', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='conflicts', to='contextmode.message')),
            ],
            options={
                'verbose_name': 'conflict',
                'verbose_name_plural': 'conflicts',
            },
        ),
        migrations.CreateModel(
            name='Profile',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('name', models.SlugField(unique=True, verbose_name='name')),
                ('mode', models.CharField(choices=[('hybrid', 'Hybrid: recent turns, a summary, key facts and recalled messages'), ('full', 'Full: the whole history'), ('window', 'Window: recent turns only'), ('summary', 'Summary: recent turns and a summary'), ('facts', 'Facts: recent turns and key facts'), ('importance', 'Importance: the turns that score highest')], default='hybrid', max_length=20, verbose_name='mode')),
                ('is_default', models.BooleanField(default=False, help_text='Used by every chat that has no other profile.', verbose_name='default')),
                ('window_turns', models.PositiveSmallIntegerField(default=6, help_text='How many turns are sent word for word. The full mode sends all.', validators=[django.core.validators.MaxValueValidator(200)], verbose_name='window')),
                ('fold_after_turns', models.PositiveSmallIntegerField(default=12, help_text='Once more turns than this are unsummarised, all but the window are folded.', validators=[django.core.validators.MinValueValidator(1), django.core.validators.MaxValueValidator(400)], verbose_name='summarise after')),
                ('summary_characters', models.PositiveSmallIntegerField(default=500, help_text='In characters.', validators=[django.core.validators.MinValueValidator(100), django.core.validators.MaxValueValidator(4000)], verbose_name='summary length')),
                ('recalled_turns', models.PositiveSmallIntegerField(default=6, help_text='How many old turns may come back when asked for. Half as many may otherwise.', validators=[django.core.validators.MaxValueValidator(20)], verbose_name='recalled turns')),
                ('budget', models.PositiveIntegerField(default=8000, help_text="For the prompt and the reply together. Keep it within the model's context.", validators=[django.core.validators.MaxValueValidator(2000000)], verbose_name='token budget')),
                ('reply_reserve', models.PositiveIntegerField(default=600, help_text='The longest reply, in tokens.', validators=[django.core.validators.MinValueValidator(16)], verbose_name='reserve for the reply')),
                ('facts_first', models.BooleanField(default=False, help_text='Send every fact with every message, ahead of the other sections.', verbose_name='facts first')),
                ('required_slots', models.CharField(blank=True, help_text='Slot names, with commas. The model is told which of them are still missing.', max_length=500, verbose_name='required slots')),
            ],
            options={
                'verbose_name': 'profile',
                'verbose_name_plural': 'profiles',
                'ordering': ['-is_default', 'name'],
                'constraints': [models.UniqueConstraint(condition=models.Q(('is_default', True)), fields=('is_default',), name='one_default_profile'), models.CheckConstraint(condition=models.Q(('budget__gte', django.db.models.expressions.CombinedExpression(models.F('reply_reserve'), '+', models.Value(500)))), name='room_for_the_prompt', violation_error_message='The budget must be at least 500 tokens more than the reserve for the reply.')],
            },
        ),
        migrations.CreateModel(
            name='Session',
            fields=[
                ('id', models.UUIDField(default=uuid.uuid4, editable=False, primary_key=True, serialize=False)),
                ('customer', models.CharField(blank=True, max_length=255, verbose_name='customer')),
                ('language', models.CharField(choices=[('en', 'English'), ('zh', 'Chinese')], default='en', max_length=8, verbose_name='language')),
                ('gist', models.TextField(blank=True)),
                ('last_seq', models.PositiveIntegerField(default=0, verbose_name='messages')),
                ('turns', models.PositiveIntegerField(default=0, verbose_name='turns')),
                ('tokens', models.PositiveBigIntegerField(default=0)),
                ('asked_seq', models.PositiveIntegerField(default=0)),
                ('answered_seq', models.PositiveIntegerField(default=0)),
                ('version', models.PositiveBigIntegerField(default=0)),
                ('created_at', models.DateTimeField(db_index=True, default=django.utils.timezone.now, verbose_name='started')),
                ('last_message_at', models.DateTimeField(db_index=True, default=django.utils.timezone.now, verbose_name='last message')),
                ('expired_at', models.DateTimeField(blank=True, null=True, verbose_name='expired')),
                ('previous', models.ForeignKey(blank=True, null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='+', to='contextmode.session')),
                ('profile', models.ForeignKey(blank=True, help_text='Leave empty for the default. A change applies to the next reply.', null=True, on_delete=django.db.models.deletion.SET_NULL, to='contextmode.profile', verbose_name='profile')),
            ],
            options={
                'verbose_name': 'session',
                'verbose_name_plural': 'sessions',
            },
        ),
        migrations.CreateModel(
            name='Observation',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('slot', models.CharField(max_length=50)),
                ('value', models.TextField()),
                ('fields', models.JSONField(blank=True, default=dict)),
                ('removal', models.BooleanField(default=False)),
                ('text', models.TextField(blank=True)),
                ('seq', models.PositiveIntegerField()),
                ('turn', models.PositiveIntegerField()),
                ('start', models.PositiveIntegerField(default=0)),
                ('end', models.PositiveIntegerField(default=0)),
                ('said_at', models.DateTimeField()),
                ('origin', models.CharField(choices=[('rule', 'Rule'), ('model', 'Helper model'), ('reference', 'Followed from the talk'), ('image', 'Vision model'), ('edit', 'Edited by hand')], default='rule', max_length=10)),
                ('rule', models.CharField(blank=True, db_index=True, max_length=100)),
                ('rule_version', models.PositiveIntegerField(default=0)),
                ('author', models.CharField(blank=True, max_length=150)),
                ('created_at', models.DateTimeField(default=django.utils.timezone.now)),
                ('corrects', models.ForeignKey(blank=True, null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='corrections', to='contextmode.observation')),
                ('session', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='observations', to='contextmode.session')),
            ],
            options={
                'verbose_name': 'observation',
                'verbose_name_plural': 'observations',
            },
        ),
        migrations.AddField(
            model_name='message',
            name='session',
            field=models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name='messages', to='contextmode.session'),
        ),
        migrations.CreateModel(
            name='Hunch',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('slots', models.JSONField(verbose_name='slots')),
                ('status', models.CharField(choices=[('waiting', 'Waiting'), ('found', 'Found'), ('nothing', 'Nothing there'), ('refused', "Refused: not in the customer's words"), ('failed', 'Failed')], db_index=True, default='waiting', max_length=10, verbose_name='status')),
                ('detail', models.TextField(blank=True, verbose_name='detail')),
                ('message', models.OneToOneField(on_delete=django.db.models.deletion.CASCADE, related_name='hunch', to='contextmode.message')),
                ('session', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='hunches', to='contextmode.session')),
            ],
            options={
                'verbose_name': 'model extraction',
                'verbose_name_plural': 'model extractions',
            },
        ),
        migrations.CreateModel(
            name='HistoricalSlotRule',
            fields=[
                ('id', models.BigIntegerField(auto_created=True, blank=True, db_index=True, verbose_name='ID')),
                ('key', models.SlugField(max_length=100, verbose_name='name')),
                ('enabled', models.BooleanField(default=True, verbose_name='enabled')),
                ('priority', models.IntegerField(default=50, validators=[django.core.validators.MinValueValidator(0), django.core.validators.MaxValueValidator(1000)], verbose_name='priority')),
                ('kind', models.CharField(choices=[('keywords', 'Keywords'), ('recogniser', 'Built-in recogniser'), ('catalogue', 'Catalogue names'), ('pattern', 'Pattern')], max_length=20, verbose_name='kind')),
                ('pattern', models.TextField(blank=True, validators=[contextmode.models.rule_checks.validate_line], verbose_name='pattern')),
                ('keywords', contextmode.models.fields.OrderedJSONField(blank=True, default=dict, validators=[contextmode.models.rule_checks.validate_keywords], verbose_name='keywords')),
                ('recogniser', models.CharField(blank=True, choices=[('address', 'Address'), ('code', 'Code or reference number'), ('date', 'Date'), ('email', 'Email address'), ('model', 'Model name'), ('money', 'Amount of money'), ('name', "Person's name"), ('phone', 'Phone number'), ('quantity', 'Quantity')], max_length=20, verbose_name='recogniser')),
                ('cues', models.JSONField(blank=True, default=list, validators=[contextmode.models.rule_checks.validate_words], verbose_name='needs nearby')),
                ('asked', models.JSONField(blank=True, default=list, validators=[contextmode.models.rule_checks.validate_words], verbose_name="or in the bot's question")),
                ('forbidden', models.JSONField(blank=True, default=list, validators=[contextmode.models.rule_checks.validate_words], verbose_name='not with these nearby')),
                ('not_asked', models.JSONField(blank=True, default=list, validators=[contextmode.models.rule_checks.validate_words], verbose_name="not with these in the bot's question")),
                ('within', models.PositiveSmallIntegerField(default=3, validators=[django.core.validators.MaxValueValidator(20)], verbose_name='nearby means within')),
                ('statements_only', models.BooleanField(default=False, verbose_name='ignore questions and conditions')),
                ('examples', models.JSONField(blank=True, default=list, validators=[contextmode.models.rule_checks.validate_examples], verbose_name='must match')),
                ('counter_examples', models.JSONField(blank=True, default=list, validators=[contextmode.models.rule_checks.validate_examples], verbose_name='must not match')),
                ('version', models.PositiveIntegerField(default=0, editable=False, verbose_name='version')),
                ('history_id', models.AutoField(primary_key=True, serialize=False)),
                ('history_date', models.DateTimeField(db_index=True)),
                ('history_change_reason', models.CharField(max_length=100, null=True)),
                ('history_type', models.CharField(choices=[('+', 'Created'), ('~', 'Changed'), ('-', 'Deleted')], max_length=1)),
                ('history_user', models.ForeignKey(null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='+', to=settings.AUTH_USER_MODEL)),
                ('slot', models.ForeignKey(blank=True, db_constraint=False, null=True, on_delete=django.db.models.deletion.DO_NOTHING, related_name='+', to='contextmode.slot', verbose_name='slot')),
            ],
            options={
                'verbose_name': 'historical slot rule',
                'verbose_name_plural': 'historical slot rules',
                'ordering': ('-history_date', '-history_id'),
                'get_latest_by': ('history_date', 'history_id'),
            },
            bases=(simple_history.models.HistoricalChanges, models.Model),
        ),
        migrations.CreateModel(
            name='SlotRule',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('key', models.SlugField(max_length=100, unique=True, verbose_name='name')),
                ('enabled', models.BooleanField(default=True, verbose_name='enabled')),
                ('priority', models.IntegerField(default=50, validators=[django.core.validators.MinValueValidator(0), django.core.validators.MaxValueValidator(1000)], verbose_name='priority')),
                ('kind', models.CharField(choices=[('keywords', 'Keywords'), ('recogniser', 'Built-in recogniser'), ('catalogue', 'Catalogue names'), ('pattern', 'Pattern')], max_length=20, verbose_name='kind')),
                ('pattern', models.TextField(blank=True, validators=[contextmode.models.rule_checks.validate_line], verbose_name='pattern')),
                ('keywords', contextmode.models.fields.OrderedJSONField(blank=True, default=dict, validators=[contextmode.models.rule_checks.validate_keywords], verbose_name='keywords')),
                ('recogniser', models.CharField(blank=True, choices=[('address', 'Address'), ('code', 'Code or reference number'), ('date', 'Date'), ('email', 'Email address'), ('model', 'Model name'), ('money', 'Amount of money'), ('name', "Person's name"), ('phone', 'Phone number'), ('quantity', 'Quantity')], max_length=20, verbose_name='recogniser')),
                ('cues', models.JSONField(blank=True, default=list, validators=[contextmode.models.rule_checks.validate_words], verbose_name='needs nearby')),
                ('asked', models.JSONField(blank=True, default=list, validators=[contextmode.models.rule_checks.validate_words], verbose_name="or in the bot's question")),
                ('forbidden', models.JSONField(blank=True, default=list, validators=[contextmode.models.rule_checks.validate_words], verbose_name='not with these nearby')),
                ('not_asked', models.JSONField(blank=True, default=list, validators=[contextmode.models.rule_checks.validate_words], verbose_name="not with these in the bot's question")),
                ('within', models.PositiveSmallIntegerField(default=3, validators=[django.core.validators.MaxValueValidator(20)], verbose_name='nearby means within')),
                ('statements_only', models.BooleanField(default=False, verbose_name='ignore questions and conditions')),
                ('examples', models.JSONField(blank=True, default=list, validators=[contextmode.models.rule_checks.validate_examples], verbose_name='must match')),
                ('counter_examples', models.JSONField(blank=True, default=list, validators=[contextmode.models.rule_checks.validate_examples], verbose_name='must not match')),
                ('version', models.PositiveIntegerField(default=0, editable=False, verbose_name='version')),
                ('slot', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='rules', to='contextmode.slot', verbose_name='slot')),
            ],
            options={
                'verbose_name': 'slot rule',
                'verbose_name_plural': 'slot rules',
                'ordering': ['slot_id', '-priority', 'id'],
            },
        ),
        migrations.CreateModel(
            name='Snapshot',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('asked_seq', models.PositiveIntegerField()),
                ('request', contextmode.models.fields.OrderedJSONField()),
                ('receipt', models.JSONField()),
                ('created_at', models.DateTimeField(db_index=True, default=django.utils.timezone.now)),
                ('reply', models.OneToOneField(blank=True, null=True, on_delete=django.db.models.deletion.CASCADE, related_name='snapshot', to='contextmode.message')),
                ('session', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='snapshots', to='contextmode.session')),
            ],
            options={
                'verbose_name': 'snapshot',
                'verbose_name_plural': 'snapshots',
            },
        ),
        migrations.CreateModel(
            name='Summary',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('from_seq', models.PositiveIntegerField()),
                ('through_seq', models.PositiveIntegerField()),
                ('through_turn', models.PositiveIntegerField()),
                ('text', models.TextField()),
                ('author', models.CharField(max_length=200)),
                ('failure', models.CharField(blank=True, max_length=30)),
                ('kept', models.PositiveIntegerField(default=0)),
                ('lost', models.JSONField(blank=True, default=list)),
                ('created_at', models.DateTimeField(default=django.utils.timezone.now)),
                ('session', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name='summaries', to='contextmode.session')),
            ],
            options={
                'verbose_name': 'summary',
                'verbose_name_plural': 'summaries',
                'ordering': ['from_seq'],
            },
        ),
        migrations.AddIndex(
            model_name='session',
            index=models.Index(fields=['customer', '-last_message_at'], name='session_by_customer'),
        ),
        migrations.AddIndex(
            model_name='session',
            index=models.Index(condition=models.Q(('expired_at', None)), fields=['last_message_at'], name='session_live'),
        ),
        migrations.AddConstraint(
            model_name='message',
            constraint=models.UniqueConstraint(fields=('session', 'seq'), name='message_seq_once'),
        ),
        migrations.AddConstraint(
            model_name='message',
            constraint=models.UniqueConstraint(condition=models.Q(('key', ''), _negated=True), fields=('session', 'key'), name='message_key_once'),
        ),
        migrations.AddConstraint(
            model_name='summary',
            constraint=models.UniqueConstraint(fields=('session', 'from_seq'), name='summary_chain_never_forks'),
        ),
    ]
