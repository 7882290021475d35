import chatbot.shop.validators
import django.core.validators
import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):

    initial = True

    dependencies = [
    ]

    operations = [
        migrations.CreateModel(
            name='Shop',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('name', models.CharField(blank=True, max_length=80, verbose_name='name')),
                ('name_zh', models.CharField(blank=True, max_length=80, verbose_name='name in Chinese')),
                ('greeting', models.TextField(blank=True, max_length=500, verbose_name='greeting')),
                ('greeting_zh', models.TextField(blank=True, max_length=500, verbose_name='greeting in Chinese')),
                ('suggestions', models.TextField(blank=True, help_text='One on each line.', max_length=1000, verbose_name='suggested questions')),
                ('suggestions_zh', models.TextField(blank=True, help_text='One on each line.', max_length=1000, verbose_name='suggested questions in Chinese')),
                ('currency', models.CharField(default='CNY', max_length=3, validators=[chatbot.shop.validators.validate_currency], verbose_name='currency')),
                ('time_zone', models.CharField(default='Asia/Shanghai', max_length=64, validators=[chatbot.shop.validators.validate_time_zone], verbose_name='time zone')),
                ('countries', models.CharField(default='CN, US', help_text='A phone number without a prefix is tried in these countries, in order.', max_length=60, validators=[chatbot.shop.validators.validate_countries], verbose_name='countries')),
                ('language', models.CharField(blank=True, choices=[('', "The browser's"), ('en', 'English'), ('zh', 'Chinese')], help_text='The chat opens in it. Replies follow the language that the customer writes.', max_length=8, verbose_name='language')),
                ('tone', models.CharField(choices=[('friendly', 'Friendly'), ('formal', 'Formal'), ('playful', 'Playful')], default='friendly', help_text='How the model is asked to write.', max_length=10, verbose_name='tone')),
                ('colour', models.CharField(default='#0f766e', max_length=7, validators=[django.core.validators.RegexValidator('\\A#[0-9a-fA-F]{6}\\Z', 'Use a colour such as #0f766e.')], verbose_name='colour')),
                ('sites', models.TextField(blank=True, help_text='The sites that may show the widget, one on each line: https://example.com', max_length=2000, validators=[chatbot.shop.validators.validate_sites], verbose_name='allowed sites')),
                ('alert_emails', models.CharField(blank=True, help_text='Who is told when a customer asks for a person. Separate them with commas.', max_length=1000, validators=[chatbot.shop.validators.validate_emails], verbose_name='alert emails')),
                ('cost_currency', models.CharField(default='USD', max_length=3, validators=[chatbot.shop.validators.validate_currency], verbose_name='currency of model prices')),
                ('daily_cap', models.DecimalField(blank=True, decimal_places=4, help_text='Past it, the built-in responder serves until midnight. Empty for no cap.', max_digits=12, null=True, validators=[django.core.validators.MinValueValidator(0)], verbose_name='daily spending cap')),
                ('conversation_days', models.PositiveIntegerField(blank=True, default=365, help_text='Counted from the last message. Empty keeps them for good.', null=True, validators=[django.core.validators.MinValueValidator(1), django.core.validators.MaxValueValidator(36500)], verbose_name='days to keep conversations')),
                ('snapshot_days', models.PositiveIntegerField(blank=True, default=30, help_text='The exact request behind each reply. Empty keeps it as long as its chat.', null=True, validators=[django.core.validators.MinValueValidator(1), django.core.validators.MaxValueValidator(36500)], verbose_name='days to keep snapshots')),
            ],
            options={
                'verbose_name': 'shop settings',
                'verbose_name_plural': 'shop settings',
                'constraints': [models.CheckConstraint(condition=models.Q(('id', 1)), name='one_shop')],
            },
        ),
        migrations.CreateModel(
            name='OpeningHours',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('first_day', models.PositiveSmallIntegerField(choices=[(0, 'Monday'), (1, 'Tuesday'), (2, 'Wednesday'), (3, 'Thursday'), (4, 'Friday'), (5, 'Saturday'), (6, 'Sunday')], default=0, verbose_name='from')),
                ('last_day', models.PositiveSmallIntegerField(choices=[(0, 'Monday'), (1, 'Tuesday'), (2, 'Wednesday'), (3, 'Thursday'), (4, 'Friday'), (5, 'Saturday'), (6, 'Sunday')], default=4, verbose_name='through')),
                ('opens', models.TimeField(verbose_name='opens')),
                ('closes', models.TimeField(help_text='An earlier time is on the next day.', verbose_name='closes')),
                ('shop', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='hours', to='shop.shop')),
            ],
            options={
                'verbose_name': 'opening hours',
                'verbose_name_plural': 'opening hours',
                'ordering': ['first_day', 'opens'],
            },
        ),
        migrations.CreateModel(
            name='ModelPrice',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('model', models.CharField(max_length=200, unique=True, verbose_name='model')),
                ('prompt', models.DecimalField(decimal_places=4, max_digits=10, validators=[django.core.validators.MinValueValidator(0)], verbose_name='a million tokens in')),
                ('completion', models.DecimalField(decimal_places=4, max_digits=10, validators=[django.core.validators.MinValueValidator(0)], verbose_name='a million tokens out')),
                ('shop', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='prices', to='shop.shop')),
            ],
            options={
                'verbose_name': 'model price',
                'verbose_name_plural': 'model prices',
                'ordering': ['model'],
            },
        ),
    ]
